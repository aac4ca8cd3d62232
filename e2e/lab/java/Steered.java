import java.lang.reflect.Field;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.LockSupport;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.event.EventHandler;
import org.apache.hadoop.yarn.server.resourcemanager.RMContext;
import org.apache.hadoop.yarn.server.resourcemanager.ResourceManager;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.RMAppEvent;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.RMAppEventType;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.RMAppImpl;
import org.apache.hadoop.yarn.util.ConverterUtils;

/**
 * A real ResourceManager, with faults that cannot be caused from outside. Its argument is a file to watch for orders.
 * It deletes the file when it has carried an order out.
 */
public class Steered {
  private volatile boolean holding;

  public static void main(String[] args) throws Exception {
    ResourceManager rm = new ResourceManager();
    rm.init(new YarnConfiguration());
    rm.start();
    Steered steered = new Steered();
    for (Path file = Paths.get(args[0]); ; Thread.sleep(50)) {
      if (Files.exists(file)) {
        steered.obey(rm.getRMContext(), new String(Files.readAllBytes(file)).split(" "));
        Files.delete(file);
      }
    }
  }

  @SuppressWarnings("unchecked")
  private void obey(RMContext context, String[] order) throws Exception {
    switch (order[0]) {
      case "hold-dispatcher": // once the next submission has been handed to the store
        holding = true;
        context.getDispatcher().register(RMAppEventType.class, (EventHandler<RMAppEvent>) event -> {
          while (holding && event.getType() == RMAppEventType.START) {
            LockSupport.parkNanos(50_000_000);
          }
        });
        break;
      case "release-dispatcher":
        holding = false;
        break;
      case "fence":
        context.getStateStore().updateFencedState();
        break;
      case "lock":
        writeLock(context, order[1]).lock();
        break;
      case "unlock":
        writeLock(context, order[1]).unlock();
        break;
      default:
        throw new IllegalArgumentException(order[0]);
    }
  }

  private static Lock writeLock(RMContext context, String application) throws Exception {
    Field field = RMAppImpl.class.getDeclaredField("writeLock");
    field.setAccessible(true);
    return (Lock) field.get(context.getRMApps().get(ConverterUtils.toApplicationId(application)));
  }
}
