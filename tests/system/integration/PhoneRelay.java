import eplc.PhoneNode;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.util.HexFormat;

/**
 * A phone between a watch and a cloud, both of which the other end of standard input and output plays. Each line is a
 * sender and a packet. The app is restarted from its saved state now and then.
 */
public final class PhoneRelay {
  public static void main(String[] arguments) throws Exception {
    if (!PhoneNode.selfTest()) System.exit(1);
    final BufferedReader input = new BufferedReader(new InputStreamReader(System.in));
    final HexFormat hex = HexFormat.of();
    PhoneNode node = new PhoneNode(0, 1 << 16, result -> {});
    int heard = 0;
    for (String line; (line = input.readLine()) != null; ) {
      final byte[] packet = hex.parseHex(line.substring(2));
      if (line.startsWith("w")) {
        node.hear(0, packet);
        final byte[] reply = node.reply(0);
        if (reply != null) System.out.println("w " + hex.formatHex(reply));
        if (++heard % 50 == 0) {
          final byte[] saved = node.save();
          node.close();
          node = new PhoneNode(0, 1 << 16, result -> {}, saved);
        }
      } else {
        final byte[] wrapped = PhoneNode.wrapped(packet);
        node.acknowledgeWrapped(0, 0, wrapped, wrapped.length);
      }
      for (byte[] out; (out = node.take(0, 0, 100)) != null; ) System.out.println("c " + hex.formatHex(out));
      System.out.println(".");
    }
  }
}
