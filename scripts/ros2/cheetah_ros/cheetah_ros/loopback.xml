<?xml version="1.0" encoding="UTF-8"?>
<!-- Fast DDS with every socket bound to 127.0.0.1, and with no multicast or shared memory. -->
<profiles xmlns="http://www.eprosima.com/XMLSchemas/fastRTPS_Profiles">
  <transport_descriptors>
    <transport_descriptor>
      <transport_id>loopback</transport_id>
      <type>UDPv4</type>
      <maxInitialPeersRange>120</maxInitialPeersRange>
      <interfaceWhiteList>
        <address>127.0.0.1</address>
      </interfaceWhiteList>
    </transport_descriptor>
  </transport_descriptors>
  <participant profile_name="loopback" is_default_profile="true">
    <rtps>
      <useBuiltinTransports>false</useBuiltinTransports>
      <userTransports>
        <transport_id>loopback</transport_id>
      </userTransports>
      <builtin>
        <discovery_config>
          <!-- A program that starts later learns of this one only from these announcements. -->
          <leaseAnnouncement>
            <sec>0</sec>
            <nanosec>250000000</nanosec>
          </leaseAnnouncement>
        </discovery_config>
        <metatrafficUnicastLocatorList>
          <locator><udpv4><address>127.0.0.1</address></udpv4></locator>
        </metatrafficUnicastLocatorList>
        <initialPeersList>
          <locator><udpv4><address>127.0.0.1</address></udpv4></locator>
        </initialPeersList>
      </builtin>
    </rtps>
  </participant>
</profiles>
