package dev.corral.engine.internal.store;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.corral.engine.internal.key.Keys;
import dev.corral.engine.internal.value.Payload;
import dev.corral.engine.internal.value.UnreadableException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

/** Format 1 of entries and messages. The samples must open in every later release. */
class FormatTest {
  private static final HexFormat HEX = HexFormat.of();
  private static final StoredEntry FULL =
      new StoredEntry(
          1_800_000_000_000L,
          1_800_000_060_000L,
          true,
          0xA1A2A3A4A5A6L,
          Map.of("#tag:{é}", 0xB1B2B3B4B5B6L),
          new Payload(0x0102030405060708L, true, "\"v\"".getBytes(UTF_8)));
  private static final String FULL_SAMPLE =
      "011e982f71ed01a3185c5000a1a2a3a4a5a6010203040506070801a3185d3a6001b1b2b3b4b5b60009237461673a7bc3a97d227622";
  private static final String ABSENT_SAMPLE =
      "010194588fe501a3185c50000000000000010000000000000000";

  @Test
  void entriesMatchTheirSamples() throws UnreadableException {
    StoredEntry absent =
        new StoredEntry(1_800_000_000_000L, 1_800_000_000_000L, false, 1, Map.of(), null);
    assertThat(HEX.formatHex(FULL.toBytes())).isEqualTo(FULL_SAMPLE);
    assertThat(HEX.formatHex(absent.toBytes())).isEqualTo(ABSENT_SAMPLE);
    assertThat(StoredEntry.parse(HEX.parseHex(FULL_SAMPLE)))
        .usingRecursiveComparison()
        .isEqualTo(FULL);
    assertThat(StoredEntry.parse(HEX.parseHex(ABSENT_SAMPLE))).isEqualTo(absent);
  }

  @Test
  void messagesMatchTheirSample() {
    String sample = "1 EVICT 00112233aabbccdd-7\nproducts:{42}\n#tag:{user:7}";
    Message message =
        new Message(
            Message.Kind.EVICT, "00112233aabbccdd-7", List.of("products:{42}", "#tag:{user:7}"));
    assertThat(message.toBytes()).asString(UTF_8).isEqualTo(sample);
    assertThat(Message.parse(sample.getBytes(UTF_8))).isEqualTo(message);
    assertThat(Message.Kind.values())
        .extracting(Enum::name)
        .containsExactly("EVICT", "RELEASED", "FAILED", "UNCACHEABLE", "RESET");
  }

  @Test
  void aHandedEntryMatchesItsSample() {
    byte[] sample = "1 RELEASED n-07\nc:{1}\n#entry:{a:b:1 \u00ff%n%pn }}".getBytes(ISO_8859_1);
    Message message = Message.parse(sample);
    assertThat(message.names()).containsExactly("c:{1}");
    assertThat(message.handover().lease()).isEqualTo("a:b:1");
    assertThat(message.handover().entry()).asString(ISO_8859_1).isEqualTo("\u00ff\n%n }");
  }

  @Test
  void aLargerFleetIsHandedSmallerEntries() {
    assertThat(Stream.of(0, 4, 100, 1000).map(Handover::largestFor))
        .containsExactly(2048L, 2048L, 327L, 32L);
  }

  @Test
  void noDamagedEntryIsReadAndNoForgedOneBreaksTheParser() {
    Random random = new Random(1);
    byte[] whole = FULL.toBytes();
    int read = 0;
    for (int i = 0; i < 50_000; i++) {
      byte[] bytes = mutate(whole, random);
      if (!Arrays.equals(bytes, whole)) {
        assertThatThrownBy(() -> StoredEntry.parse(bytes)).isInstanceOf(UnreadableException.class);
      }
      if (bytes.length > 6) {
        ByteBuffer.wrap(bytes).putInt(2, StoredEntry.checksum(bytes));
        Throwable thrown = catchThrowable(() -> StoredEntry.parse(bytes));
        assertThat(thrown == null || thrown instanceof UnreadableException).isTrue();
        read += thrown == null ? 1 : 0;
      }
    }
    assertThat(read).isPositive();
  }

  @Test
  void anyMessageIsUnderstoodOrIsAReset() {
    Random random = new Random(2);
    byte[] whole = "1 EVICT n-1\nc:{1}\n#cache:{c}".getBytes(UTF_8);
    for (int i = 0; i < 50_000; i++) {
      byte[] bytes = mutate(whole, random);
      Message message = Message.parse(bytes);
      if (message.kind() != Message.Kind.RESET) {
        assertThat(new String(message.toBytes(), UTF_8)).isEqualTo(new String(bytes, UTF_8));
        message
            .names()
            .forEach(
                name ->
                    assertThat(Keys.parse(Names.inBraces(name)) + Names.cover(name)).isNotEmpty());
      }
    }
  }

  @Property(seed = "3", tries = 500)
  void anyTagIsOneLineAndOneHashTagAndComesBack(@ForAll String text) {
    String name = Names.tag("t" + text);
    assertThat(Names.inBraces(name)).doesNotContain("{", "}", "\n");
    assertThat(Names.userTags(Stream.of(new String(name.getBytes(UTF_8), UTF_8))))
        .containsExactly("t" + text);
  }

  private static byte[] mutate(byte[] whole, Random random) {
    byte[] bytes =
        Arrays.copyOf(
            whole, random.nextBoolean() ? whole.length : random.nextInt(whole.length + 8));
    for (int changes = random.nextInt(3); changes > 0 && bytes.length > 0; changes--) {
      bytes[random.nextInt(bytes.length)] = (byte) random.nextInt(256);
    }
    return bytes;
  }
}
