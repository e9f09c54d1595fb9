import com.espertech.esper.common.client.EPCompiled;
import com.espertech.esper.common.client.EventSender;
import com.espertech.esper.common.client.EventType;
import com.espertech.esper.common.client.configuration.Configuration;
import com.espertech.esper.common.client.util.*;
import com.espertech.esper.compiler.client.*;
import com.espertech.esper.runtime.client.*;
import java.lang.management.ManagementFactory;
import java.nio.file.*;
import java.util.*;

/**
 * `EsperDriver QUERY.epl --input S=FILE.csv` prints what `eplc bench --json` does, with Esper set up for speed: object
 * arrays, subscribers, an external clock and no locks. The first column is the clock. Each pass sends the events
 * again, later, so that the JVM keeps what it has compiled.
 */
public class EsperDriver {
  static final long WARM_UP_NS = 1_500_000_000L, TIMED_NS = 700_000_000L;

  public static class Counter {
    long rows;

    public void update(Object[] row) { rows++; }
    public void updateRStream(Object[] row) { rows++; }
  }

  static Configuration fastest() {
    Configuration settings = new Configuration();
    settings.getCommon().getEventMeta().setDefaultEventRepresentation(EventUnderlyingType.OBJECTARRAY);
    settings.getCompiler().getByteCode().setAllowSubscriber(true);
    settings.getCompiler().getByteCode().setAccessModifiersPublic();
    settings.getCompiler().getByteCode().setBusModifierEventType(EventTypeBusModifier.BUS);
    settings.getRuntime().getExecution().setDisableLocking(true);
    var threading = settings.getRuntime().getThreading();
    threading.setInternalTimerEnabled(false);
    threading.setListenerDispatchPreserveOrder(false);
    threading.setInsertIntoDispatchPreserveOrder(false);
    threading.setNamedWindowConsumerDispatchPreserveOrder(false);
    return settings;
  }

  static Object[] parse(String line, EventType type) {
    String[] cells = line.split(",", -1);
    Object[] event = new Object[cells.length];
    for (int i = 0; i < cells.length; i++) {
      Class<?> wanted = type.getPropertyType(type.getPropertyNames()[i]);
      if (cells[i].isEmpty()) continue;
      if (wanted == Long.class) event[i] = Long.valueOf(cells[i]);
      else if (wanted == Integer.class) event[i] = Integer.valueOf(cells[i]);
      else if (wanted == Double.class) event[i] = Double.valueOf(cells[i]);
      else event[i] = cells[i];
    }
    return event;
  }

  /** Gives the nanoseconds of this thread, and moves the events on in time. */
  static long pass(EPEventService service, List<Object[]> events) {
    EventSender sender = service.getEventSender("S");
    long begin = ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime();
    long now = service.getCurrentTime();
    for (Object[] event : events) {
      if ((Long) event[0] > now) service.advanceTimeSpan(now = (Long) event[0]);
      sender.sendEvent(event);
    }
    long spent = ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime() - begin;
    long span = now - (Long) events.get(0)[0] + 1;
    events.replaceAll(Object[]::clone);
    for (Object[] event : events) event[0] = (Long) event[0] + span;
    return spent;
  }

  public static void main(String[] arguments) throws Exception {
    Configuration settings = fastest();
    String text = Files.readString(Path.of(arguments[0]));
    EPCompiled compiled = EPCompilerProvider.getCompiler().compile(text, new CompilerArguments(settings));
    EPRuntime runtime = EPRuntimeProvider.getDefaultRuntime(settings);
    runtime.getEventService().advanceTime(0);
    Counter counter = new Counter();
    for (EPStatement statement : runtime.getDeploymentService().deploy(compiled).getStatements()) {
      String epl = (String) statement.getProperty(StatementProperty.EPL);
      if (epl.matches("(?s)\\s*(context \\w+ |on [^;]*? as \\w+ )?select .*")) statement.setSubscriber(counter);
    }
    EventType type = runtime.getEventTypeService().getBusEventType("S");
    List<Object[]> events = new ArrayList<>();
    Files.lines(Path.of(arguments[2].substring("S=".length()))).skip(1).forEach(line -> events.add(parse(line, type)));

    long spent = pass(runtime.getEventService(), events);
    long results = counter.rows;
    while (spent < WARM_UP_NS) spent += pass(runtime.getEventService(), events);
    List<Long> passes = new ArrayList<>();
    for (spent = 0; spent < TIMED_NS; spent += passes.get(passes.size() - 1)) {
      passes.add(pass(runtime.getEventService(), events));
    }
    Collections.sort(passes);
    System.out.printf(Locale.ROOT, "{\"events\":%d,\"results\":%d,\"events_per_cpu_s\":%.0f}%n", events.size(), results,
        events.size() * 1e9 / passes.get(passes.size() / 2));
    System.exit(0);
  }
}
