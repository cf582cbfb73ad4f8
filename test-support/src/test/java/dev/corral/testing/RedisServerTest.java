package dev.corral.testing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.net.InetAddress;
import java.nio.file.Path;
import javax.net.ssl.SSLContext;
import org.junit.jupiter.api.Test;

class RedisServerTest {
  @Test
  void restartsFromItsLastSnapshotWhateverThePassword() {
    try (var redis = RedisServer.start("--requirepass", "a \"b\"")) {
      redis.call("SET", "k", "saved");
      redis.call("SAVE");
      redis.call("SET", "k", "lost");
      assertThat(redis.commandsRun()).isEqualTo(3);
      redis.freeze();
      redis.restart();
      assertThat(redis.call("GET", "k")).isEqualTo("saved");
      assertThat(redis.call(Resp.bytes("GET", "k"))).isEqualTo(Resp.bytes("saved")[0]);
      assertThat(redis.list("CONFIG", "GET", "requirepass")).endsWith("a \"b\"");
    }
  }

  @Test
  void reportsABadSetting() {
    assertThatThrownBy(() -> RedisServer.start("--no-such", "1")).hasMessageContaining("no-such");
  }

  @Test
  void speaksTls() throws Exception {
    var context = SSLContext.getInstance("TLS");
    var certificates = Certificates.shared();
    context.init(
        certificates.keys().getKeyManagers(), certificates.trust().getTrustManagers(), null);
    try (var redis = RedisServer.startTls("--tls-auth-clients", "yes");
        var socket =
            context
                .getSocketFactory()
                .createSocket(InetAddress.getLoopbackAddress(), redis.port())) {
      Resp.write(socket.getOutputStream(), Resp.bytes("PING"));
      assertThat(Resp.read(socket.getInputStream(), true)).isEqualTo("PONG");
      assertThat(redis.url()).startsWith("rediss://");
    }
  }

  @Test
  void endsWithAJvmThatIsKilled() throws IOException {
    Process jvm = child().start();
    long pid = Long.parseLong(jvm.inputReader().readLine());
    jvm.destroyForcibly();
    // A dead process has no command, even before it is reaped.
    await().until(() -> ProcessHandle.of(pid).flatMap(p -> p.info().command()).isEmpty());
  }

  @Test
  void advisesTheScriptWhenThereIsNoBinary() throws IOException {
    ProcessBuilder child = child();
    child.environment().clear();
    assertThat(child.start().inputReader().readLine()).contains("Run scripts/test");
  }

  private static ProcessBuilder child() {
    String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
    String classPath = System.getProperty("java.class.path");
    return new ProcessBuilder(java, "-cp", classPath, Child.class.getName())
        .redirectErrorStream(true);
  }

  static final class Child {
    public static void main(String[] args) throws InterruptedException {
      var redis = RedisServer.start();
      redis.freeze();
      System.out.println(redis.pid());
      Thread.sleep(60_000);
    }
  }
}
