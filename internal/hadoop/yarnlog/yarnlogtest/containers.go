package yarnlogtest

import (
	"fmt"
	"strings"
)

// Container writes the records of one.
type Container struct {
	*Log
	ID, user string
}

// Accept takes a new container of a user's application.
func (l *Log) Accept(user string, application int) Container {
	l.containers++
	c := Container{l, fmt.Sprintf("container_e3_1_%04d_01_%06d", application, l.containers), user}
	l.Connect(application).Add("INFO", "ContainerManagerImpl", "Start request for %s by user appattempt_1_%04d_000001 with resource", c.ID, application)
	return c.Move("NEW", "LOCALIZING")
}

// Connect is a connection from the application's ApplicationMaster.
func (l *Log) Connect(application int) *Log {
	return l.Add("INFO", "ipc.Server", "Auth successful for appattempt_1_%04d_000001 (auth:SIMPLE)", application)
}

// RefuseToken refuses a start whose token has expired so many seconds ago.
func (l *Log) RefuseToken(application, seconds int) *Log {
	return l.Connect(application).Add("ERROR", "ContainerManagerImpl", "Unauthorized request to start container. \nThis token is expired. current time is %d found 5000", 5000+1000*seconds)
}

// Move is a change of its state.
func (c Container) Move(from, to string) Container {
	c.Add("INFO", "ContainerImpl", "Container %s transitioned from %s to %s", c.ID, from, to)
	return c
}

// Run hands it to the executor.
func (c Container) Run() Container {
	return c.Move("LOCALIZING", "SCHEDULED").Move("SCHEDULED", "RUNNING")
}

// End takes it through its last state.
func (c Container) End(state string) *Log {
	c.Move("RUNNING", state).Add("INFO", "NMAuditLogger", "USER=%s\tOPERATION=Container Finished - X\tCONTAINERID=%s", c.user, c.ID)
	return c.Move(state, "DONE").Log
}

// Succeed ends it well.
func (c Container) Succeed() *Log { return c.End("EXITED_WITH_SUCCESS") }

// Fail ends it after a failure.
func (c Container) Fail() *Log { return c.End("EXITED_WITH_FAILURE") }

// AskToStop is its ApplicationMaster's request.
func (c Container) AskToStop() Container {
	c.Add("INFO", "ContainerManagerImpl", "Stopping container with container Id: %s", c.ID)
	return c
}

// FailDisks is the NodeManager's check that finds the node unhealthy.
func (l *Log) FailDisks() *Log {
	return l.Add("ERROR", "LocalDirsHandlerService", "Most of the disks failed. 1/1 local-dirs usable space is below configured utilization percentage")
}

// Kill ends it on anybody's order, or for its memory.
func (c Container) Kill() *Log {
	return c.Move("RUNNING", "KILLING").Exit(143, "").End("CONTAINER_CLEANEDUP_AFTER_KILL")
}

// Exceed has it killed for its PHYSICAL or VIRTUAL memory.
func (c Container) Exceed(memory string) *Log {
	c.Add("WARN", "ContainersMonitorImpl", "Container [pid=7,containerID=%s] is running 9B beyond the '%s' memory limit. "+
		"Current usage: 9 MB of 128 MB physical memory used; 2 GB of 1 GB virtual memory used. Killing container.\nDump of the process-tree: run --key hunter2", c.ID, memory)
	return c.Kill()
}

// Exit is a failed command under the default executor, whose wrapper script has printed output.
func (c Container) Exit(code int, output string) Container {
	return c.exit("DefaultContainerExecutor", code, output, "Exception message: "+output)
}

// ExitSetuid is the same under the LinuxContainerExecutor, whose binary prints its steps and its reason on stdout.
func (c Container) ExitSetuid(code int, stdout string) Container {
	return c.exit("LinuxContainerExecutor", code, "Launch container failed", "Exception message: Launch container failed\n"+
		"Shell error output: Nonzero exit code=-1, error message='Unknown error code'\n\nShell output: main : command provided 1\nWriting to tmp file /p\nCreating local dirs...\n"+stdout)
}

func (c Container) exit(executor string, code int, exception, output string) Container {
	c.Add("WARN", executor, "Exit code from container %s is : %d", c.ID, code)
	if code == 137 || code == 143 {
		return c
	}
	c.Add("WARN", executor, "Exception from container-launch with container ID: %s and exit code: %d\nExitCodeException exitCode=%[2]d: %s"+Frames, c.ID, code, exception)
	c.Add("INFO", "ContainerExecutor", "Container id: %s", c.ID)
	for line := range strings.Lines(output) {
		c.Add("INFO", "ContainerExecutor", "%s", strings.TrimSuffix(line, "\n"))
	}
	return c
}

// NoPrelaunch says that its launch script has not run.
func (c Container) NoPrelaunch() Container {
	c.Add("ERROR", "ContainerLaunch", "Failed to get tail of the container's prelaunch error log file\nFileNotFoundException: File /l/%s/prelaunch.err does not exist"+Frames, c.ID)
	return c
}

// Throw is an exception in the launcher.
func (c Container) Throw(cause string) Container {
	c.Add("WARN", "ContainerLaunch", "Failed to launch container.\n%s"+Frames, cause)
	return c
}

// DisableNode is what follows exit code 22 or 24.
func (c Container) DisableNode() Container {
	c.Add("ERROR", "ContainerLaunch", "Failed to launch container due to configuration error.\nConfigurationException: unrecoverable"+Frames)
	return c
}

// FailLocalizer fails to set it up.
func (c Container) FailLocalizer(cause string) *Log {
	c.Add("INFO", "ResourceLocalizationService", "Localizer failed for %s\n%s"+Frames, c.ID, cause)
	return c.End("LOCALIZATION_FAILED")
}

// FailDownload fails to fetch a file. The localizer is then interrupted.
func (c Container) FailDownload(file, cause string) *Log {
	c.Add("WARN", "ResourceLocalizationService", "{ %s, 1, FILE, null } failed for %s : %s\nIOException: %[3]s"+Frames, file, c.ID, cause)
	return c.End("LOCALIZATION_FAILED").Add("INFO", "ResourceLocalizationService", "Localizer failed for %s\nInterruptedException"+Frames, c.ID)
}
