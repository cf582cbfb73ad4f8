package dev.corral.engine.internal.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.corral.engine.internal.value.Payload;
import dev.corral.engine.internal.value.UnreadableException;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * An entry as it stands in Redis, in format 1 (docs/reference/formats.md).
 *
 * @param freshUntil epoch milliseconds on Redis's clock
 * @param endsAt the same, with any grace
 * @param renewable whether refresh-ahead could give it a longer life
 * @param cacheToken the token of the cache's own tag when the value was read from its source
 * @param tags the other tags' tokens, by name
 * @param payload null for a remembered absence
 */
public record StoredEntry(
    long freshUntil,
    long endsAt,
    boolean renewable,
    long cacheToken,
    Map<String, Long> tags,
    @Nullable Payload payload) {

  /** Few enough, with Corral's own, to be counted in a byte. */
  public static final int MAX_USER_TAGS = 250;

  /** The first bytes tell one entry from another. The scripts know this length too. */
  private static final int HEAD = 12;

  private static final byte VERSION = 1;
  private static final int FIXED = 26;
  private static final int CHECKSUM_AT = 2;
  private static final int NULL = 1;
  private static final int COMPRESSED = 2;
  private static final int RENEWABLE = 4;
  private static final int GRACE = 8;
  private static final int TAGS = 16;

  /** What names an entry to a script, be it readable or not. */
  public static byte[] head(byte[] bytes) {
    return Arrays.copyOf(bytes, Math.min(HEAD, bytes.length));
  }

  public byte[] toBytes() {
    boolean grace = endsAt != freshUntil;
    int size = FIXED + (grace ? 6 : 0) + (tags.isEmpty() ? 0 : 1);
    for (String tag : tags.keySet()) {
      size += 8 + tag.getBytes(UTF_8).length;
    }
    ByteBuffer out = ByteBuffer.allocate(size + (payload == null ? 0 : payload.bytes().length));
    int flags =
        (payload == null ? NULL : payload.compressed() ? COMPRESSED : 0)
            | (renewable ? RENEWABLE : 0)
            | (grace ? GRACE : 0)
            | (tags.isEmpty() ? 0 : TAGS);
    out.put(VERSION).put((byte) flags).putInt(0);
    put48(out, freshUntil);
    put48(out, cacheToken);
    out.putLong(payload == null ? 0 : payload.fingerprint());
    if (grace) {
      put48(out, endsAt);
    }
    if (!tags.isEmpty()) {
      out.put((byte) tags.size());
      tags.forEach(
          (tag, token) -> {
            byte[] name = tag.getBytes(UTF_8);
            put48(out, token);
            out.putShort((short) name.length).put(name);
          });
    }
    if (payload != null) {
      out.put(payload.bytes());
    }
    return out.putInt(CHECKSUM_AT, checksum(out.array())).array();
  }

  public static StoredEntry parse(byte[] bytes) throws UnreadableException {
    ByteBuffer in = ByteBuffer.wrap(bytes);
    if (bytes.length < FIXED || in.get() != VERSION) {
      throw new UnreadableException("it is not in Corral's format 1");
    }
    int flags = in.get() & 0xFF;
    if (in.getInt() != checksum(bytes) || flags >= 2 * TAGS) {
      throw new UnreadableException("it is damaged");
    }
    try {
      long freshUntil = get48(in);
      long cacheToken = get48(in);
      long fingerprint = in.getLong();
      long endsAt = (flags & GRACE) == 0 ? freshUntil : get48(in);
      Map<String, Long> tags = (flags & TAGS) == 0 ? Map.of() : parseTags(in);
      Payload payload =
          (flags & NULL) != 0
              ? null
              : new Payload(
                  fingerprint,
                  (flags & COMPRESSED) != 0,
                  Arrays.copyOfRange(bytes, in.position(), bytes.length));
      return new StoredEntry(
          freshUntil, endsAt, (flags & RENEWABLE) != 0, cacheToken, tags, payload);
    } catch (BufferUnderflowException e) {
      throw new UnreadableException("its header is cut short");
    }
  }

  private static Map<String, Long> parseTags(ByteBuffer in) throws UnreadableException {
    Map<String, Long> tags = new LinkedHashMap<>();
    for (int left = in.get() & 0xFF; left > 0; left--) {
      long token = get48(in);
      byte[] text = new byte[in.getChar()];
      in.get(text);
      String name = new String(text, UTF_8);
      if (!Names.isWellFormed(name) || !Names.isTag(name)) {
        throw new UnreadableException("it has a malformed tag");
      }
      tags.put(name, token);
    }
    return tags;
  }

  static int checksum(byte[] bytes) {
    CRC32C crc = new CRC32C();
    crc.update(bytes, 0, CHECKSUM_AT);
    crc.update(bytes, CHECKSUM_AT + 4, bytes.length - CHECKSUM_AT - 4);
    return (int) crc.getValue();
  }

  private static void put48(ByteBuffer out, long value) {
    out.putShort((short) (value >>> 32)).putInt((int) value);
  }

  private static long get48(ByteBuffer in) {
    return ((long) in.getChar() << 32) | Integer.toUnsignedLong(in.getInt());
  }
}
