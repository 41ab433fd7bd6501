<?xml version="1.0" encoding="UTF-8"?>
<Animator>
    <EntryClip name="Idle"/>
    <Parameter name="Speed" type="2" value="0.05"/>
    <Parameter name="Weapon" type="1" value="1"/>
    <Clip name="Idle" animIndex="2" isLoop="true" posX="0" posY="0" speed="1"/>
    <Clip name="Walk" animIndex="0" isLoop="true" posX="220" posY="90" speed="0.9">
        <Event time="0.3" function="class Player::Step"/>
        <Event time="0.79" function="class Player::Step"/>
    </Clip>
    <Clip name="Attack" animIndex="1" isLoop="false" posX="440" posY="0" speed="1">
        <Event time="0.26666668" function="class Player::Shout"/>
        <Event time="0.49" function="class Player::Hit"/>
    </Clip>
    <Transition clipA="Idle" clipB="Walk" transitionDuration="0.25" transitionOffset="0.125" hasExitTime="false" ExitTime="1" flag="false" hasCondition="true">
        <Condition parameterName="Speed" parameterType="2" compareType="2" value="0.1"/>
    </Transition>
    <Transition clipA="Walk" clipB="Idle" transitionDuration="0.4" transitionOffset="0" hasExitTime="false" ExitTime="1" flag="true" hasCondition="true">
        <Condition parameterName="Speed" parameterType="2" compareType="3" value="0.1"/>
    </Transition>
    <Transition clipA="Walk" clipB="Attack" transitionDuration="0.15" transitionOffset="0" hasExitTime="false" ExitTime="1" flag="false" hasCondition="true">
        <Condition parameterName="Weapon" parameterType="1" compareType="0" value="2"/>
    </Transition>
    <Transition clipA="Attack" clipB="Walk" transitionDuration="0.2" transitionOffset="0" hasExitTime="true" ExitTime="0.85" flag="false" hasCondition="false"/>
</Animator>
