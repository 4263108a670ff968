# Labels without pictures, for docs/lifter.py. The test split has other people and other motions.
sequences: 100
seconds: 4
fps: 5
people: {count: 5, generated: 40}
motions: {generated: 210}
scenes: {generated: 5, use: outdoor}
image: {renderer: none}
splits: {test: 0.2}
