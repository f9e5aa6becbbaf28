<?xml version="1.0" encoding="UTF-8"?>
<Task version="1.2" xmlns="http://schemas.microsoft.com/windows/2004/02/mit/task">
  <RegistrationInfo>
    <Description>andon, the monitor of coding agents' sessions. `andon uninstall` removes this task.</Description>
  </RegistrationInfo>
  <Triggers>
    <!-- Only an administrator may add a logon trigger that names no user. -->
    <LogonTrigger>
      <UserId>{}</UserId>
    </LogonTrigger>
    <!-- The scheduler doesn't restart a program that crashes. This does, and is ignored while the daemon runs. -->
    <TimeTrigger>
      <StartBoundary>2020-01-01T00:00:00</StartBoundary>
      <Repetition>
        <Interval>PT1M</Interval>
      </Repetition>
    </TimeTrigger>
  </Triggers>
  <Principals>
    <Principal id="Author">
      <UserId>{}</UserId>
      <LogonType>InteractiveToken</LogonType>
      <RunLevel>LeastPrivilege</RunLevel>
    </Principal>
  </Principals>
  <Settings>
    <MultipleInstancesPolicy>IgnoreNew</MultipleInstancesPolicy>
    <DisallowStartIfOnBatteries>false</DisallowStartIfOnBatteries>
    <StopIfGoingOnBatteries>false</StopIfGoingOnBatteries>
    <ExecutionTimeLimit>PT0S</ExecutionTimeLimit>
    <!-- Normal priority, since every hook waits for the daemon. -->
    <Priority>5</Priority>
  </Settings>
  <Actions Context="Author">
    <!-- A headless console host gives the daemon no window. -->
    <Exec>
      <Command>%SystemRoot%\System32\conhost.exe</Command>
      <Arguments>--headless "{}" daemon</Arguments>
    </Exec>
  </Actions>
</Task>
