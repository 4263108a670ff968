# For models that see one picture at a time: few moments, many views, many different people.
frames: 1e5
seconds: 3
fps: 1
people: {count: [1, 6], generated: 1000}
motions: {generated: 420}
scenes: {generated: 100}
cameras: {corner: 4, orbit: 4, handheld: 8, framing: {group: 1, person: 3, close_up: 1}}
image: {width: 1280, height: 720, noise: 0.02, white_balance: 0.3}
splits: {val: 0.05, test: 0.1}
