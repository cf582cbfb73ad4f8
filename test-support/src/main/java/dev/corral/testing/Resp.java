package dev.corral.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** RESP2, so that the kit puts no Redis client, of any version, on a test's class path. */
final class Resp {
  private Resp() {}

  static byte[][] bytes(String... words) {
    return List.of(words).stream().map(word -> word.getBytes(UTF_8)).toArray(byte[][]::new);
  }

  static void write(OutputStream out, byte[]... command) throws IOException {
    var buffer = new ByteArrayOutputStream();
    buffer.writeBytes(("*" + command.length + "\r\n").getBytes(UTF_8));
    for (byte[] word : command) {
      buffer.writeBytes(("$" + word.length + "\r\n").getBytes(UTF_8));
      buffer.writeBytes(word);
      buffer.writeBytes("\r\n".getBytes(UTF_8));
    }
    buffer.writeTo(out);
  }

  /** Reads one reply, with bulk strings as text or as bytes. */
  static @Nullable Object read(InputStream in, boolean asText) throws IOException {
    String line = line(in);
    String rest = line.substring(1);
    if (line.equals("$-1") || line.equals("*-1")) {
      return null;
    }
    return switch (line.charAt(0)) {
      case '+' -> rest;
      case '-' -> throw new RedisErrorReply(rest);
      case ':' -> Long.valueOf(rest);
      case '$' -> {
        byte[] bulk = in.readNBytes(Integer.parseInt(rest));
        in.skipNBytes(2);
        yield asText ? new String(bulk, UTF_8) : bulk;
      }
      case '*' -> {
        List<@Nullable Object> items = new ArrayList<>();
        for (int left = Integer.parseInt(rest); left > 0; left--) {
          items.add(read(in, asText));
        }
        yield items;
      }
      default -> throw new IOException("Not a RESP2 reply: " + line);
    };
  }

  private static String line(InputStream in) throws IOException {
    var line = new ByteArrayOutputStream();
    for (int b = in.read(); b != '\r'; b = in.read()) {
      if (b < 0) {
        throw new EOFException("Redis closed the connection");
      }
      line.write(b);
    }
    in.skipNBytes(1);
    return line.toString(UTF_8);
  }
}
