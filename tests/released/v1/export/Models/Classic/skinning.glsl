#version 330 core
// Instanced skinning from the transform texture: a vertex shader for OpenGL 3.3. MIT licence.
//
// Everything is in the engine's space: left-handed, Y up, centimetres. The files hold matrices for row vectors, a row
// after a row. GLSL reads the same floats as columns, so they are used as they are, with the vector on the right.

#ifndef MAX_INSTANCES
#define MAX_INSTANCES 200 // what fits in the 16 KB uniform block that every driver allows
#endif

struct ClipPlayback {
    int clipIndex; // the texture's layer, or -1 for none
    uint frame;
    uint nextFrame;
    float ratio; // of the way from frame to nextFrame
    float time;
    float speed;
    int isActive;
    float padding;
};

// The classic per-instance record, 80 bytes.
struct AnimationRecord {
    float blendDuration;
    float blendRatio; // the weight of next
    float blendTime;
    float padding;
    ClipPlayback current;
    ClipPlayback next;
};

layout(std140) uniform Animation {
    AnimationRecord Records[MAX_INSTANCES];
};

uniform mat4 ViewProjection;
uniform sampler2DArray Transforms; // the exported .dds, with nearest filtering

// The .mesh file's 76-byte vertex.
layout(location = 0) in vec3 position;
layout(location = 1) in vec2 uv;
layout(location = 2) in vec3 normal;
layout(location = 3) in vec3 tangent;
layout(location = 4) in vec4 bones;
layout(location = 5) in vec4 weights;
// Per instance.
layout(location = 6) in mat4 world;

out vec3 worldPosition;
out vec2 surfaceUv;
out vec3 worldNormal;
out vec3 worldTangent;

mat4 boneAtFrame(int bone, uint frame, int layer) {
    return mat4(
        texelFetch(Transforms, ivec3(4 * bone + 0, frame, layer), 0),
        texelFetch(Transforms, ivec3(4 * bone + 1, frame, layer), 0),
        texelFetch(Transforms, ivec3(4 * bone + 2, frame, layer), 0),
        texelFetch(Transforms, ivec3(4 * bone + 3, frame, layer), 0));
}

mat4 boneInClip(int bone, ClipPlayback playback) {
    return boneAtFrame(bone, playback.frame, playback.clipIndex) * (1.0 - playback.ratio)
         + boneAtFrame(bone, playback.nextFrame, playback.clipIndex) * playback.ratio;
}

// Bind pose to posed model space.
mat4 boneMatrix(int bone, AnimationRecord record) {
    mat4 posed = boneInClip(bone, record.current);
    if (record.next.clipIndex >= 0)
        posed = posed * (1.0 - record.blendRatio) + boneInClip(bone, record.next) * record.blendRatio;
    return posed;
}

void main() {
    AnimationRecord record = Records[gl_InstanceID];
    mat4 skin = boneMatrix(int(bones.x), record) * weights.x;
    for (int i = 1; i < 4; ++i) {
        if (weights[i] > 0.0)
            skin += boneMatrix(int(bones[i]), record) * weights[i];
    }
    mat4 toWorld = world * skin;
    worldPosition = (toWorld * vec4(position, 1.0)).xyz;
    surfaceUv = uv;
    worldNormal = mat3(toWorld) * normal;
    worldTangent = mat3(toWorld) * tangent;
    gl_Position = ViewProjection * vec4(worldPosition, 1.0);
}
