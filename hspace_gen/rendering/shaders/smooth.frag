// Softens staircase edges in the picture by blurring along them. Labels are left as they are.
uniform sampler2D frame_picture;
uniform sampler2D frame_labels;
uniform bool everywhere;  // or only on people's outlines, where the scenery is smooth already

out vec4 picture;

void main() {
    vec2 texel = 1.0 / vec2(textureSize(frame_picture, 0));
    vec2 at = gl_FragCoord.xy * texel;
    vec3 own = textureLod(frame_picture, at, 0.0).rgb;
    // Each tap lies between four pixels, and so is their mean.
    vec4 green, instance;
    for (int corner = 0; corner < 4; corner++) {
        vec2 tap = at + (vec2(corner & 1, corner >> 1) - 0.5) * texel;
        green[corner] = textureLod(frame_picture, tap, 0.0).g;
        instance[corner] = textureLod(frame_labels, tap, 0.0).r;
    }
    vec2 along = vec2(green.x + green.y - green.z - green.w, green.y + green.w - green.x - green.z);
    bool edge = everywhere ? length(along) > 0.05 : any(greaterThan(abs(instance - instance.yzwx), vec4(1e-4)));
    along *= texel * 0.75 / max(max(abs(along.x), abs(along.y)), 1e-4);
    vec3 blurred = 0.5 * (textureLod(frame_picture, at + along, 0.0).rgb + textureLod(frame_picture, at - along, 0.0).rgb);
    picture = vec4(edge ? mix(own, blurred, 0.7) : own, 1.0);
}
