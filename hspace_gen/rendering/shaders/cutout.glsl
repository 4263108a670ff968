uniform sampler2D colour_map;
uniform float alpha_cutoff;

in vec2 texture_uv;

vec3 texel_or_discard() {
#ifdef COLOUR_MAP
    vec4 texel = texture(colour_map, texture_uv);
#else
    vec4 texel = vec4(1.0);
#endif
#ifdef CUTOUT  // a shader that may discard loses the early depth test, so opaque materials get one that cannot
    if (texel.a < alpha_cutoff) discard;
#endif
    return texel.rgb;
}
