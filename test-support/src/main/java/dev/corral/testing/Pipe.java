package dev.corral.testing;

import dev.corral.testing.Faults.Kind;
import java.io.IOException;
import java.net.Socket;
import java.util.Arrays;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;

/** One direction of a link. Bytes keep their order, and the stream's end queues behind them. */
final class Pipe {
  private static final byte[] END = {};

  private static final class Chunk {
    final byte[] bytes;
    final long due;

    Chunk(byte[] bytes, long due) {
      this.bytes = bytes;
      this.due = due;
    }
  }

  final Link link;
  final boolean towardsServer;
  private final Faults faults;
  private final Socket from;
  private final Socket to;
  private final BlockingQueue<Chunk> queue = new LinkedBlockingQueue<>();
  private final AtomicLong queuedBytes = new AtomicLong();
  private final Thread reader = daemon(this::read);
  private final Thread writer = daemon(this::drain);
  private volatile boolean lostBytes;
  private volatile boolean ended;

  Pipe(Faults faults, Link link, Socket from, Socket to, boolean towardsServer) {
    this.faults = faults;
    this.link = link;
    this.from = from;
    this.to = to;
    this.towardsServer = towardsServer;
  }

  static Thread daemon(Runnable task) {
    var thread = new Thread(task, "tcp-proxy");
    thread.setDaemon(true);
    return thread;
  }

  void start() {
    writer.start();
    reader.start();
  }

  void stop() {
    ended = true;
    writer.interrupt();
  }

  long queuedBytes() {
    return queuedBytes.get();
  }

  private void read() {
    byte[] buffer = new byte[32 * 1024];
    try {
      var in = from.getInputStream();
      for (int length = in.read(buffer); length > 0; length = in.read(buffer)) {
        byte[] bytes = Arrays.copyOf(buffer, length);
        if (towardsServer) {
          link.noteSent(bytes);
        }
        faults.lines.forEach(line -> line.carry(this, bytes.length));
        pass(bytes);
      }
    } catch (IOException e) {
      // A reset ends the stream as a close does.
    }
    pass(END);
  }

  private void pass(byte[] bytes) {
    if (faults.has(Kind.CUT, this)) {
      link.close();
      return;
    }
    // TCP never leaves a gap in a stream, so one that has lost bytes stays silent.
    if (lostBytes || faults.has(Kind.BLACK_HOLE, this)) {
      lostBytes = true;
      if (bytes.length == 0) {
        end();
      }
      return;
    }
    long delay = faults.delayNanos(this);
    if (delay == 0 && queuedBytes.get() == 0 && !faults.has(Kind.HOLD, this)) {
      deliver(bytes);
    } else {
      queuedBytes.addAndGet(bytes.length);
      queue.add(new Chunk(bytes, System.nanoTime() + delay));
    }
  }

  private void drain() {
    try {
      while (!ended) {
        Chunk chunk = queue.take();
        sleepUntil(chunk.due);
        faults.awaitRelease(this);
        deliver(chunk.bytes);
        queuedBytes.addAndGet(-chunk.bytes.length);
      }
    } catch (InterruptedException e) {
      // The link was closed.
    }
  }

  /** Before Java 21, {@code Thread.sleep} rounds up to whole milliseconds. */
  private static void sleepUntil(long due) throws InterruptedException {
    for (long left = due - System.nanoTime(); left > 0; left = due - System.nanoTime()) {
      LockSupport.parkNanos(left);
      if (Thread.interrupted()) {
        throw new InterruptedException();
      }
    }
  }

  private void deliver(byte[] bytes) {
    try {
      if (bytes.length == 0) {
        to.shutdownOutput();
      } else {
        to.getOutputStream().write(bytes);
      }
    } catch (IOException e) {
      // The receiver has gone, which the opposite pipe's reader finds out for itself.
    }
    if (bytes.length == 0) {
      end();
    }
  }

  private void end() {
    ended = true;
    boolean serverWillNeverHear = towardsServer && lostBytes;
    if (serverWillNeverHear || (link.toServer.ended && link.toClient.ended)) {
      link.close();
    }
  }
}
