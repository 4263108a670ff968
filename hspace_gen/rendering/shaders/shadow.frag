#include material.glsl

void main() {
#ifdef CUTOUT
    albedo_or_discard();
#endif
}
