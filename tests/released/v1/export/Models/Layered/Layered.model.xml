<?xml version="1.0" encoding="UTF-8"?>
<Model>
    <Name>Layered</Name>
    <Path>Layered/Layered</Path>
    <Shader>AnimatedMesh_Shader</Shader>
    <Material>Layered/Layered</Material>
    <Animations>
        <Animation>Layered/Idle</Animation>
        <Animation>Layered/Walk</Animation>
        <Animation>Layered/Run</Animation>
        <Animation>Layered/Attack</Animation>
        <Animation>Layered/WalkTurnLeft</Animation>
    </Animations>
</Model>
