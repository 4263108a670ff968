uniform sampler2D colour_map;
uniform float alpha_cutoff;

in vec2 texture_uv;

vec4 texel() {
#ifdef COLOUR_MAP
    return texture(colour_map, texture_uv);
#else
    return vec4(1.0);
#endif
}

// Call it last: derivatives, and so mipmaps, are undefined after a discard.
void discard_if_hole(float alpha) {
#ifdef CUTOUT  // a shader that may discard loses the early depth test, so opaque materials get one that cannot
    if (alpha < alpha_cutoff) discard;
#endif
}
