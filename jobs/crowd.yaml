# For detection and tracking: twenty to thirty people in the open, seen from above head height.
sequences: 100
seconds: 4
fps: 30
people: {count: [20, 30]}
motions: {use: {"*": 0.3, gesture: 1, travel: 2}}
scenes: {use: [outdoor, builtin_hall]}
cameras: {corner: 2, orbit: 1, height: [1.6, 5], framing: {group: 1}}
image: {width: 1920, height: 1080}
labels: [instance, depth]
splits: {test: 0.2}
