# The paper's recipe: a million frames of 4K video with motion blur.
# For its path tracing and HDR, run `hspace-gen install-cycles` on every node and add
#   --set image.renderer=cycles --set image.format=exr
frames: 1e6
seconds: 4
fps: 30
people: {count: [3, 7], generated: 100, shapes: 16}
motions: {generated: 100}
scenes: {generated: 100}
cameras: {corner: 4}
image: {width: 3840, height: 2160, shutter: 0.01}
splits: {test: 0.2, by: [people, motions, scenes]}
