package dev.corral.testing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class TcpProxyTest {
  @AutoClose final RedisServer redis = RedisServer.start("--user", "ann", "on", ">pw", "+@all");
  final TcpProxy proxy = redis.proxy();

  @Test
  void deliversWhatItHeldAfterTheClientHasClosed() throws IOException {
    proxy.toServer().hold();
    try (var client = connect()) {
      Resp.write(client.getOutputStream(), Resp.bytes("SET", "k", "late"));
      await().until(() -> proxy.heldBytes() > 0);
    }
    assertThat(redis.call("GET", "k")).isNull();
    proxy.restore();
    await().until(() -> "late".equals(redis.call("GET", "k")) && proxy.connections() == 0);
  }

  @Test
  void silencesOnlySubscribersAndForGood() throws IOException {
    try (var subscriber = connect();
        var other = connect()) {
      call(subscriber, "SUBSCRIBE", "news");
      proxy.subscribers().toClient().blackHole();
      assertThat(call(other, "PUBLISH", "news", "lost")).isEqualTo(1L);
      subscriber.setSoTimeout(200);
      assertThatThrownBy(() -> call(subscriber, "PING")).isInstanceOf(SocketTimeoutException.class);
      proxy.restore();
      assertThatThrownBy(() -> call(subscriber, "PING")).isInstanceOf(SocketTimeoutException.class);
    }
  }

  @Test
  void cutsOneUserUntilRestored() throws IOException {
    try (var ann = connect();
        var annAgain = connect();
        var other = connect()) {
      call(ann, "AUTH", "ann", "pw");
      proxy.ofUser("ann").cut();
      assertThat(ann.getInputStream().read()).isEqualTo(-1);
      assertThatThrownBy(() -> call(annAgain, "AUTH", "ann", "pw")).isInstanceOf(IOException.class);
      assertThat(call(other, "MGET", "k")).isInstanceOf(List.class);
    }
    proxy.restore();
    try (var ann = connect()) {
      assertThat(call(ann, "AUTH", "ann", "pw")).isEqualTo("OK");
    }
  }

  @Test
  void delaysEachDirection() throws IOException {
    proxy.delay(Duration.ofMillis(50));
    try (var client = connect()) {
      long start = System.nanoTime();
      assertThat(call(client, "PING")).isEqualTo("PONG");
      assertThat(Duration.ofNanos(System.nanoTime() - start)).isGreaterThan(Duration.ofMillis(98));
    }
  }

  private Socket connect() throws IOException {
    return new Socket(InetAddress.getLoopbackAddress(), proxy.port());
  }

  private static Object call(Socket socket, String... command) throws IOException {
    Resp.write(socket.getOutputStream(), Resp.bytes(command));
    return Resp.read(socket.getInputStream(), true);
  }
}
