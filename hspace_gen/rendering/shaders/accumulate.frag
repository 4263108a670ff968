// One step of a running mean over jittered pictures of the scenery.
uniform sampler2D scenery_lit;
uniform sampler2D scenery_shaded;
uniform float share;

layout(location = 0) out vec4 lit;
layout(location = 1) out vec4 shaded;

void main() {
    lit = share * texelFetch(scenery_lit, ivec2(gl_FragCoord.xy), 0);
    shaded = share * texelFetch(scenery_shaded, ivec2(gl_FragCoord.xy), 0);
}
