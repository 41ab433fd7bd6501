<?xml version="1.0" encoding="UTF-8"?>
<Model>
    <Name>Mover</Name>
    <Path>Mover/Mover</Path>
    <Shader>AnimatedMesh_Shader</Shader>
    <Material>Mover/Mover</Material>
    <Animations>
        <Animation>Mover/Idle</Animation>
        <Animation>Mover/Walk</Animation>
        <Animation>Mover/Run</Animation>
        <Animation>Mover/Attack</Animation>
        <Animation>Mover/WalkStart</Animation>
        <Animation>Mover/WalkStop</Animation>
        <Animation>Mover/WalkTurnLeft</Animation>
    </Animations>
</Model>
