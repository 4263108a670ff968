# A small dataset from the built-in assets. Two of its people come as scans, and are fitted first.
sequences: 2
seconds: 2
fps: 24
catalogues: [builtin]
people: {count: 4, scanned: 2}
cameras: {corner: 4}
image: {width: 1280, height: 720}
