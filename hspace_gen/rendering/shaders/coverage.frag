// Passes where the G-buffer shows a person, so that a query can count those pixels.
#include view.glsl
uniform sampler2D surface_depth;

out vec4 covered;

void main() {
    if (here(surface_depth).r == 0.0) discard;
    covered = vec4(1.0);
}
