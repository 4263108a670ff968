uniform sampler2D colour_map;
uniform vec3 colour_factor;
uniform float alpha_cutoff;

in vec2 texture_uv;
in vec3 vertex_colour;

vec3 albedo_or_discard() {
    vec4 texel = texture(colour_map, texture_uv);
#ifdef CUTOUT  // a shader that may discard loses the early depth test, so opaque materials get one that cannot
    if (texel.a < alpha_cutoff) discard;
#endif
    return texel.rgb * colour_factor * vertex_colour;
}
