package yarnlog

import (
	"regexp"
	"strings"
)

var (
	trackerCall = regexp.MustCompile(`ResourceTrackerPBClientImpl|^Failing over to `)
	// resyncReason tells an order to register again from one to shut down. Both are logged alike.
	resyncReason = regexp.MustCompile(`Node not found resyncing|Too far behind rm response id`)
	exhausted    = regexp.MustCompile(`OutOf\w*MemoryError|Too many open files`)
	// shuffleClass matches those of MapReduce's, Tez's and Spark's services.
	shuffleClass = regexp.MustCompile(`Shuffle|^(ChunkFetch|Transport)RequestHandler$`)
	// cleanUp matches errors in clean-up steps. They follow some other failure, or any container's end, and explain neither.
	cleanUp = regexp.MustCompile(`(?i)^When stopping the service|delet|clean ?up|cleaning|reap container|signal|kill|^Failed to get tail|^No application Attempt`)
)

func (r *record) kind() kind {
	if r.level == "DEBUG" || r.level == "TRACE" {
		return r.statusKind()
	}
	for _, of := range []func() kind{r.containerKind, r.launchKind, r.statusKind, r.daemonKind, r.errorKind} {
		if found := of(); found != none {
			return found
		}
	}
	return none
}

// statusKind finds a record that lists container statuses. Their diagnostics include the end of a job's stderr.
func (r *record) statusKind() kind {
	if strings.Contains(r.message, "Diagnostics: ") || strings.Contains(r.message, "statuses: [") || strings.Contains(r.message, "using containers :[") {
		return statusBegan
	}
	return none
}

func (r *record) daemonKind() kind {
	switch {
	case r.says("NodeManager", "STARTUP_MSG:"):
		return started
	case r.says("NodeManager", "SHUTDOWN_MSG:"):
		return stopped
	case r.says("NodeManager", "Error starting NodeManager"):
		return startFailed
	case r.says("NodeStatusUpdaterImpl", "Registered with ResourceManager"):
		return registered
	case r.says("NodeStatusUpdaterImpl", "Message from ResourceManager") && resyncReason.MatchString(r.message):
		return resyncing
	case r.says("NodeStatusUpdaterImpl", "Initialized nodemanager"):
		return registering
	case r.says("NodeManager", "RECEIVED SIGNAL"):
		return signalled
	case r.says("LocalDirsHandlerService", "Most of the disks failed"):
		return disksFailed
	case r.says("NodeStatusUpdaterImpl", "Message from ResourceManager"), r.level == "FATAL",
		r.says("ExitUtil", ""), r.says("AsyncDispatcher", "Error in dispatcher thread"):
		return fatal
	case r.says("JvmPauseMonitor", "Detected pause"):
		return gcPause
	case r.says("Client", "Retrying connect to server"), r.says("NodeStatusUpdaterImpl", "Caught exception in status-updater"),
		(r.class == "RetryInvocationHandler" || strings.HasSuffix(r.class, "RMFailoverProxyProvider")) && trackerCall.MatchString(r.message):
		return trackerFailed
	case r.says("AppLogAggregatorImpl", "Uploading logs for container"):
		return logsUploaded
	}
	return none
}

func (r *record) errorKind() kind {
	isWarning := r.level == "WARN" && r.trace.thrown
	switch {
	case strings.Contains(r.class, "LogAggregat") && (r.isError() || strings.HasPrefix(r.message, "Application failed to init aggregation")):
		return aggregationFailed
	case r.level != "INFO" && exhausted.MatchString(r.message+r.trace.outer+r.trace.root):
		return exhaustion
	case r.isError() && shuffleClass.MatchString(r.class), r.says("AbstractService", "Service ") && r.trace.thrown && strings.Contains(r.message, "shuffle"):
		return shuffleError
	case !r.isError() && !isWarning:
		return none
	case cleanUp.MatchString(r.message), cleanUp.MatchString(r.class):
		return cleanUpError
	case isWarning:
		return warning
	}
	return otherError
}

func (r *record) containerKind() kind {
	switch {
	case r.says("ContainerImpl", "Container ") && strings.Contains(r.message, localizing):
		return filesListed
	case r.says("NMAuditLogger", "USER=") && strings.Contains(r.message, "OPERATION=Start Container Request") && strings.Contains(r.message, "RESULT=SUCCESS"):
		return containerRequested
	case r.says("ContainerScheduler", "Opportunistic container ") && strings.Contains(r.message, "will be queued"):
		return containerQueued
	case r.says("Container", "Container "), r.says("ContainerImpl", "Container "):
		return transitionKind(r.message)
	case r.says("ContainerManagerImpl", "Recovering container_"):
		return containerRecovered
	case r.says("NMAuditLogger", "USER=") && strings.Contains(r.message, "OPERATION=Container Finished"),
		r.says("DefaultContainerExecutor", "launchContainer: "), r.says("DefaultContainerExecutor", "Copying from "):
		return ownerNamed
	case r.says("ContainerManagerImpl", "Stopping container with"):
		return stopRequested
	case r.says("ContainerManagerImpl", "Start request for "), r.says("ContainerManagerImpl", "Getting container-status"):
		return requestServed
	case r.says("Server", "Auth successful for appattempt_") && attemptID.MatchString(r.message):
		return amConnected
	case r.says("ContainerManagerImpl", "Unauthorized request to start container"):
		return startRefused
	case r.says("ContainersMonitorImpl", "Container [pid="):
		return limitKind(r.message)
	}
	return none
}

// limitKind says for which of its limits a container is killed.
func limitKind(message string) kind {
	limit, _, _ := strings.Cut(strings.ToLower(message), "current usage")
	switch {
	case strings.Contains(limit, "is logging beyond"):
		return overLogSize
	case strings.Contains(limit, "virtual"):
		return overVirtualMemory
	}
	return overPhysicalMemory
}

func (r *record) launchKind() kind {
	switch {
	case r.says("ResourceLocalizationService", "{ "), r.says("ResourceLocalizationService", "Failed to download"), r.says("ResourceLocalizationService", "DEBUG: FAILED"):
		return downloadFailed
	case r.says("ContainerLaunch", "Failed to launch container due to configuration error"):
		return nodeDisabled
	case r.says("ResourceLocalizationService", "Localizer failed"), r.says("ContainerLaunch", "Failed to launch container"):
		return setupFailed
	case r.says("ContainerLaunch", "Failed to get tail of the container's prelaunch") && strings.Contains(r.trace.outer, "does not exist"):
		return scriptNeverRan
	case r.class == "ContainerExecutor" && strings.HasPrefix(r.message, "Container id: "):
		return outputEnded
	case r.class == "ContainerExecutor":
		return executorLine
	case r.says("ContainerExecutor", "Exit code from container") && !strings.Contains(r.message, "startLocalizer"),
		r.says("RecoveredContainerLaunch", "Recovered container exited"):
		return exited
	case r.says("ContainerExecutor", "Exception from container-launch with container ID"):
		return exitedWithOutput
	}
	return none
}

// statesOf returns no states for a message that is no transition.
func statesOf(message string) (from, to string) {
	_, states, _ := strings.Cut(message, " transitioned from ")
	from, to, _ = strings.Cut(strings.TrimSpace(states), " to ")
	return from, to
}

func transitionKind(message string) kind {
	from, to := statesOf(message)
	switch {
	case to == "DONE":
		return containerDone
	case to == "LOCALIZATION_FAILED", to == "EXITED_WITH_FAILURE":
		return containerFailed
	case from == "NEW":
		return containerAccepted
	case to == "SCHEDULED", to == "LOCALIZED":
		return containerScheduled
	case to == "RUNNING":
		return containerRunning
	case to == "KILLING":
		return containerKilling
	case to == "EXITED_WITH_SUCCESS":
		return containerSucceeded
	case to == "RELAUNCHING":
		return containerRelaunching
	case to != "":
		return containerMoved
	}
	return none
}
