# A small dataset from generated assets alone.
sequences: 2
seconds: 2
fps: 24
catalogues: [builtin]
people: {count: 4}
cameras: {corner: 4}
image: {width: 1280, height: 720}
