#include cutout.glsl

void main() {
    discard_if_hole(texel().a);
}
