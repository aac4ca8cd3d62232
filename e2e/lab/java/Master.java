import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.security.PrivilegedExceptionAction;
import java.util.Arrays;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.yarn.api.ApplicationMasterProtocol;
import org.apache.hadoop.yarn.api.protocolrecords.FinishApplicationMasterRequest;
import org.apache.hadoop.yarn.api.protocolrecords.RegisterApplicationMasterRequest;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.ApplicationSubmissionContext;
import org.apache.hadoop.yarn.api.records.ContainerLaunchContext;
import org.apache.hadoop.yarn.api.records.FinalApplicationStatus;
import org.apache.hadoop.yarn.api.records.YarnApplicationAttemptState;
import org.apache.hadoop.yarn.client.ClientRMProxy;
import org.apache.hadoop.yarn.client.api.AMRMClient;
import org.apache.hadoop.yarn.client.api.YarnClient;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.util.Records;

/**
 * An ApplicationMaster that files in a folder steer: "finish" holds the size of the state to unregister with, and "halt" ends it.
 * Arguments: the folder and, for an unmanaged one, how many bystanders to register first.
 */
public class Master {
  public static void main(String[] args) throws Exception {
    Path dir = Paths.get(args[0]);
    Thread halter = new Thread(() -> {
      await(dir.resolve("halt"));
      Runtime.getRuntime().halt(1);
    });
    halter.setDaemon(true);
    halter.start();
    YarnConfiguration conf = new YarnConfiguration();
    if (args.length == 1) {
      managed(conf, dir);
    } else {
      unmanaged(conf, dir, Integer.parseInt(args[1]));
    }
    System.exit(0);
  }

  private static void managed(YarnConfiguration conf, Path dir) throws Exception {
    AMRMClient<AMRMClient.ContainerRequest> client = AMRMClient.createAMRMClient();
    client.init(conf);
    client.start();
    client.registerApplicationMaster("", 0, "");
    client.unregisterApplicationMaster(FinalApplicationStatus.FAILED, finalState(dir), "");
  }

  private static void unmanaged(YarnConfiguration conf, Path dir, int bystanders) throws Exception {
    conf.setLong(YarnConfiguration.YARN_CLIENT_APPLICATION_CLIENT_PROTOCOL_POLL_INTERVAL_MS, 5);
    YarnClient client = YarnClient.createYarnClient();
    client.init(conf);
    client.start();
    ApplicationId id = null;
    ApplicationMasterProtocol scheduler = null;
    for (int i = 0; i <= bystanders; i++) {
      ApplicationSubmissionContext context = client.createApplication().getApplicationSubmissionContext();
      context.setUnmanagedAM(true);
      context.setAMContainerSpec(Records.newRecord(ContainerLaunchContext.class));
      id = client.submitApplication(context);
      while (client.getApplicationAttempts(id).stream().noneMatch(a -> a.getYarnApplicationAttemptState() == YarnApplicationAttemptState.LAUNCHED)) {
        Thread.sleep(5);
      }
      UserGroupInformation attempt = UserGroupInformation.createRemoteUser(id.toString());
      attempt.addToken(client.getAMRMToken(id));
      scheduler = attempt.doAs((PrivilegedExceptionAction<ApplicationMasterProtocol>) () -> {
        UserGroupInformation.getCurrentUser().getTokens().forEach(token -> token.setService(ClientRMProxy.getAMRMTokenService(conf)));
        return ClientRMProxy.createRMProxy(conf, ApplicationMasterProtocol.class);
      });
      scheduler.registerApplicationMaster(RegisterApplicationMasterRequest.newInstance("", 0, ""));
    }
    Files.move(Files.write(dir.resolve("registered.new"), id.toString().getBytes()), dir.resolve("registered"));
    // The tracking URL has no limit, unlike the diagnostics.
    scheduler.finishApplicationMaster(FinishApplicationMasterRequest.newInstance(FinalApplicationStatus.FAILED, "", finalState(dir)));
  }

  private static String finalState(Path dir) throws Exception {
    Path file = dir.resolve("finish");
    await(file);
    char[] state = new char[Integer.parseInt(new String(Files.readAllBytes(file)))];
    Arrays.fill(state, 'x');
    return new String(state);
  }

  private static void await(Path file) {
    while (!Files.exists(file)) {
      java.util.concurrent.locks.LockSupport.parkNanos(50_000_000);
    }
  }
}
