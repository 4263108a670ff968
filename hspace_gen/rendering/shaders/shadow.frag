#include cutout.glsl

void main() {
    texel_or_discard();
}
