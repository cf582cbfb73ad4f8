package dev.corral.bench.load;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.SocketChannel;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.function.LongConsumer;

/**
 * Bare sockets on one channel, which cost Redis what a node's subscription does. One thread drains
 * them all. Each counts its bytes, and the first and the last also read the messages.
 */
final class Subscribers implements AutoCloseable {
  /** How many of them report each key that they hear. */
  static final int READERS = 2;

  private final List<Subscriber> all = new ArrayList<>();
  private final Selector selector = Selector.open();
  private final ByteBuffer buffer = ByteBuffer.allocateDirect(1 << 16);
  private final LongConsumer onKey;
  private final CompletableFuture<Void> draining;
  private volatile boolean closed;

  private final class Subscriber {
    final AtomicLong bytes = new AtomicLong();
    final AtomicLong messages = new AtomicLong();
    final SocketChannel socket;
    final boolean reads;
    private long key;

    Subscriber(SocketChannel socket, boolean reads) {
      this.socket = socket;
      this.reads = reads;
    }

    void drain() {
      try {
        if (socket.read(buffer.clear()) < 0) {
          throw new IOException("Redis dropped a subscriber");
        }
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
      for (int i = 0; reads && i < buffer.position(); i++) {
        read(buffer.get(i));
      }
      bytes.addAndGet(buffer.position());
    }

    /** Only a message's start has a star, and only its keys have braces: {@code products:{42}}. */
    private void read(byte next) {
      switch (next) {
        case '*' -> messages.incrementAndGet();
        case '{' -> key = 0;
        case '}' -> onKey.accept(key);
        default -> key = 10 * key + next - '0';
      }
    }
  }

  /** Returns once Redis has confirmed every subscription. */
  Subscribers(int port, String channel, int count, LongConsumer onKey) throws IOException {
    this.onKey = onKey;
    for (int i = 0; i < count; i++) {
      var socket =
          SocketChannel.open(new InetSocketAddress(InetAddress.getLoopbackAddress(), port));
      socket.write(US_ASCII.encode("SUBSCRIBE " + channel + "\r\n"));
      socket.socket().getInputStream().skipNBytes(confirmation(channel).length());
      var subscriber = new Subscriber(socket, i == 0 || i == count - 1);
      socket.configureBlocking(false).register(selector, SelectionKey.OP_READ, subscriber);
      all.add(subscriber);
    }
    draining =
        CompletableFuture.runAsync(this::drain, task -> new Thread(task, "subscribers").start());
  }

  private static String confirmation(String channel) {
    return "*3\r\n$9\r\nsubscribe\r\n$" + channel.length() + "\r\n" + channel + "\r\n:1\r\n";
  }

  private void drain() {
    try {
      while (!closed) {
        if (selector.selectNow(ready -> ((Subscriber) ready.attachment()).drain()) == 0) {
          // Waiting in the selector would charge Redis for waking this thread on each write.
          LockSupport.parkNanos(200_000);
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** The messages that the first has had. */
  long messages() {
    return all.get(0).messages.get();
  }

  /** Whether each has had as many bytes as the first. */
  boolean areLevel() {
    long first = all.get(0).bytes.get();
    return all.stream().allMatch(subscriber -> subscriber.bytes.get() == first);
  }

  @Override
  public void close() throws IOException {
    closed = true;
    try (selector) {
      draining.join();
    } finally {
      for (Subscriber subscriber : all) {
        subscriber.socket.close();
      }
    }
  }
}
