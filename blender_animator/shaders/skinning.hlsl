// Instanced skinning from the transform texture. Shader model 5. MIT licence.
//
// SkinVS and LitPS draw a character as they are. In a shader of your own, include this file and call SkinMatrix.
// Everything is in the engine's space, with row vectors: left-handed, Y up, centimetres.

#ifndef MAX_INSTANCES
#define MAX_INSTANCES 500 // a constant buffer has room for 819
#endif

struct ClipPlayback
{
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
struct AnimationRecord
{
    float blendDuration;
    float blendRatio; // the weight of next
    float blendTime;
    float padding;
    ClipPlayback current;
    ClipPlayback next;
};

cbuffer Camera : register(b0)
{
    row_major float4x4 ViewProjection;
    float4 ToLight;
};

cbuffer Animation : register(b1)
{
    AnimationRecord Records[MAX_INSTANCES];
};

cbuffer Material : register(b13)
{
    float4 Diffuse; // the material file's. All zeros, as when nothing is bound, count as white
};

Texture2DArray<float4> Transforms : register(t0); // the exported .dds
Texture2D<float4> DiffuseMap : register(t1);
SamplerState DiffuseSampler : register(s0);

float4x4 BoneAtFrame(int bone, uint frame, int layer)
{
    return float4x4(
        Transforms.Load(int4(4 * bone + 0, frame, layer, 0)),
        Transforms.Load(int4(4 * bone + 1, frame, layer, 0)),
        Transforms.Load(int4(4 * bone + 2, frame, layer, 0)),
        Transforms.Load(int4(4 * bone + 3, frame, layer, 0)));
}

float4x4 BoneInClip(int bone, ClipPlayback playback)
{
    return BoneAtFrame(bone, playback.frame, playback.clipIndex) * (1.0 - playback.ratio)
         + BoneAtFrame(bone, playback.nextFrame, playback.clipIndex) * playback.ratio;
}

// Bind pose to posed model space. For an attached object, multiply the bone's bind matrix by this.
float4x4 BoneMatrix(int bone, AnimationRecord record)
{
    float4x4 posed = BoneInClip(bone, record.current);
    if (record.next.clipIndex >= 0)
        posed = posed * (1.0 - record.blendRatio) + BoneInClip(bone, record.next) * record.blendRatio;
    return posed;
}

float4x4 SkinMatrix(float4 bones, float4 weights, uint instance)
{
    AnimationRecord record = Records[instance];
    float4x4 skin = BoneMatrix((int)bones.x, record) * weights.x;
    [unroll] for (int i = 1; i < 4; ++i)
    {
        if (weights[i] > 0.0)
            skin += BoneMatrix((int)bones[i], record) * weights[i];
    }
    return skin;
}

struct VertexInput
{
    // Slot 0: the .mesh file's 76-byte vertex.
    float3 position : POSITION;
    float2 uv : TEXCOORD;
    float3 normal : NORMAL;
    float3 tangent : TANGENT;
    float4 bones : BLENDINDICES;
    float4 weights : BLENDWEIGHT;
    // Slot 1, per instance: the rows of the world matrix.
    float4 world0 : WORLD0;
    float4 world1 : WORLD1;
    float4 world2 : WORLD2;
    float4 world3 : WORLD3;
};

struct SkinnedVertex
{
    float4 screen : SV_Position;
    float3 position : POSITION; // this, normal and tangent are in world space
    float2 uv : TEXCOORD;
    float3 normal : NORMAL;
    float3 tangent : TANGENT;
};

SkinnedVertex SkinVS(VertexInput input, uint instance : SV_InstanceID)
{
    float4x4 world = float4x4(input.world0, input.world1, input.world2, input.world3);
    float4x4 toWorld = mul(SkinMatrix(input.bones, input.weights, instance), world);
    SkinnedVertex output;
    output.position = mul(float4(input.position, 1.0), toWorld).xyz;
    output.screen = mul(float4(output.position, 1.0), ViewProjection);
    output.uv = input.uv;
    output.normal = mul(float4(input.normal, 0.0), toWorld).xyz;
    output.tangent = mul(float4(input.tangent, 0.0), toWorld).xyz;
    return output;
}

float4 LitPS(SkinnedVertex input) : SV_Target
{
    float4 colour = DiffuseMap.Sample(DiffuseSampler, input.uv) * (any(Diffuse) ? Diffuse : 1.0);
    float light = 0.45 + 0.55 * saturate(dot(normalize(input.normal), ToLight.xyz));
    return float4(colour.rgb * light, colour.a);
}
