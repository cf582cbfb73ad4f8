package dev.corral.engine.internal.redis;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The Lua scripts, one file each. All are safe to repeat, and return an array.
 *
 * <p>Each has a <em>confined</em> wording too, which touches nothing but keys that it names one by
 * one. Proxies judge a script by its text, so a branch that is not taken would not do.
 */
@SuppressWarnings("ImmutableEnumChecker") // The arrays are never written to.
enum Script {
  ACQUIRE,
  ACQUIRE_ALL,
  RENEW,
  RELEASE,
  FILL,
  FILL_ALL,
  PUT,
  EVICT,
  EXPIRE,
  SLIDE,
  TOKEN,
  UNTOKEN,
  WAITS,
  HEARTBEAT;

  private final String file = name().toLowerCase(Locale.ROOT) + ".lua";
  final Wording ordinary;
  final Wording confined;

  Script() {
    String source = read(file);
    String body =
        source
            .replace("unpack(KEYS)", "KEYS[1], KEYS[2]")
            .replace("redis.call('PUBLISH', ", "tell(")
            .replaceFirst("pcall\\(redis\\.acl_check_cmd.*", "false")
            // A full Redis must refuse a put, and still answer a heartbeat.
            .replace("redis.call('TIME')", "read_clock(" + name().equals("HEARTBEAT") + ")");
    ordinary = new Wording(file, source, false);
    confined =
        body.equals(source)
            ? ordinary
            : new Wording(file, read("confined.lua").replace("BODY", body), true);
  }

  /** Without comments, which a proxy could take for code. */
  private static String read(String file) {
    try (InputStream in = requireNonNull(Script.class.getResourceAsStream(file), file)) {
      return new String(in.readAllBytes(), UTF_8).replaceAll("(?m)^ *(--.*\\R)?", "");
    } catch (IOException e) {
      throw new IllegalStateException("Cannot load " + file, e);
    }
  }

  /** A script as it is sent. */
  static final class Wording {
    private static final Pattern LINE = Pattern.compile("user_script:(\\d{1,4})");
    private static final Pattern CALL = Pattern.compile("redis\\.call\\('(\\w+)");

    final byte[] source;
    final byte[] sha;

    /** Whether it stands in {@code confined.lua}, and so has more keys and a longer reply. */
    final boolean framed;

    private final String file;

    private Wording(String file, String text, boolean framed) {
      this.file = file;
      this.framed = framed;
      source = text.getBytes(UTF_8);
      try {
        byte[] digest = MessageDigest.getInstance("SHA-1").digest(source);
        sha = HexFormat.of().formatHex(digest).getBytes(UTF_8);
      } catch (NoSuchAlgorithmException e) {
        throw new IllegalStateException(e);
      }
    }

    /** The command that an error is about. Redis gives only its line. */
    String culprit(String error) {
      List<String> lines = Request.text(source).lines().toList();
      Matcher line = LINE.matcher(error);
      int number = line.find() ? Integer.parseInt(line.group(1)) : 0;
      Matcher call =
          CALL.matcher(number > 0 && number <= lines.size() ? lines.get(number - 1) : "");
      return (call.find() ? call.group(1) + " in " : "EVAL of ") + file;
    }
  }
}
