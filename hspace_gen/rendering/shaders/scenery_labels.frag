#include view.glsl
uniform sampler2D surface_depth;

layout(location = 0) out vec4 labels;
layout(location = 1) out float depth;

void main() {
    depth = here(surface_depth).r;
    labels = encode_labels(0.0, 0.0, depth);
}
