// Passes where a layer shows its person, so that a query can count those pixels.
uniform sampler2D layer_geometry;

void main() {
    if (texelFetch(layer_geometry, ivec2(gl_FragCoord.xy), 0).w == 0.0) discard;
}
