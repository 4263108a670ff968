// The G-buffer. The tag holds two numbers from 0 to 15: for a person the part and whether it is skin; for the scene
// how metallic it is and, if the colour is light that it gives, that light's power of two.
layout(location = 0) out vec4 colour_and_tag;
layout(location = 1) out vec4 normal_and_roughness;
layout(location = 2) out float depth;

vec4 encode_emission(vec3 light) {
    float power = clamp(ceil(log2(max(max(light.r, light.g), max(light.b, 1e-6)))), -6.0, 8.0);
    return vec4(sqrt(light * exp2(-power)), 16.0 * (power + 7.0) / 255.0);
}
