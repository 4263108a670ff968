// Linear blend skinning, captured once a frame for the shadow map and every camera.
uniform mat3x4 bones[52];  // one row of a bone's 3x4 matrix in each column

in vec3 rest_position;
in vec3 rest_normal;
in uvec4 joints;
in vec4 weights;
out vec3 position;
out vec3 normal;

void main() {
    mat3x4 bone = weights.x * bones[joints.x] + weights.y * bones[joints.y]
                + weights.z * bones[joints.z] + weights.w * bones[joints.w];
    position = vec4(rest_position, 1.0) * bone;
    normal = vec4(rest_normal, 0.0) * bone;
}
