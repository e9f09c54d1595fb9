import eplc.PhoneNode;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;

/** Prints the results of a few events of every type, with a restart between them. */
public final class PhoneApp {
  private static void print(PhoneNode.Result result) {
    System.out.println(result.output + " " + result.time + " " + result.removed + " " + result.fields);
  }

  private static void refused(Runnable call) {
    try {
      call.run();
    } catch (IllegalArgumentException | IllegalStateException | IndexOutOfBoundsException error) {
      System.out.println(error.getMessage());
    }
  }

  public static void main(String[] arguments) {
    System.out.println(PhoneNode.selfTest());
    final Map<String, Object> event = new HashMap<>();
    event.put("n", 9007199254740993L);
    event.put("s", "\u00e9\ud83d\ude00" + "x".repeat(300));
    event.put("a", Arrays.asList(1.5, null, -2.0));
    event.put("p.h", (short) -7);
    final PhoneNode first = new PhoneNode(0, 4096, PhoneApp::print);
    first.push("Touch", 1000, event);
    final byte[] saved = first.save();
    first.close();
    refused(() -> first.advance(2000));
    refused(() -> new PhoneNode(0, 4096, PhoneApp::print, Arrays.copyOf(saved, 5)));
    try (PhoneNode node = new PhoneNode(0, 4096, PhoneApp::print, saved)) {
      refused(() -> node.push("Touch", 2000, Map.of("p.h", 40000)));
      refused(() -> node.push("Touch", 2000, Map.of("m", 1)));
      refused(() -> node.reply(0));
      System.out.println(node.push("Touch", 500, Map.of()) + " " + node.lost() + " " + node.nextDeadline());
      node.advance(6000);
    }
  }
}
