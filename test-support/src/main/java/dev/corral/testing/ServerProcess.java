package dev.corral.testing;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** One run of the server's binary, which cannot outlive this JVM. */
final class ServerProcess {
  // A shutdown hook would miss a JVM that is killed; the end of a pipe misses nothing.
  private static final String REAPER =
      "trap '' HUP INT TERM; read -r _; kill -9 \"$1\"; rm -rf \"$2\"";

  private final Process server;
  private final Process reaper;

  ServerProcess(Path directory, Path log, List<String> arguments) throws IOException {
    List<String> command = new ArrayList<>(List.of(binary()));
    command.addAll(arguments);
    server =
        new ProcessBuilder(command)
            .directory(directory.toFile())
            .redirectErrorStream(true)
            .redirectOutput(Redirect.appendTo(log.toFile()))
            .start();
    reaper = new ProcessBuilder("sh", "-c", REAPER, "sh", "" + pid(), "" + directory).start();
  }

  private static String binary() {
    String named = System.getenv("CORRAL_REDIS_SERVER");
    if (named != null && !named.isEmpty()) {
      return named;
    }
    String path = System.getenv().getOrDefault("PATH", "");
    return Stream.of("redis-server", "valkey-server")
        .flatMap(
            name ->
                Pattern.compile(File.pathSeparator)
                    .splitAsStream(path)
                    .map(folder -> Path.of(folder, name)))
        .filter(Files::isExecutable)
        .map(file -> file.toAbsolutePath().toString())
        .findFirst()
        .orElseThrow(
            () ->
                new IllegalStateException(
                    "Neither redis-server nor valkey-server is on the PATH. Run scripts/test, which"
                        + " installs one, or name a binary in CORRAL_REDIS_SERVER."));
  }

  long pid() {
    return server.pid();
  }

  boolean isAlive() {
    return server.isAlive();
  }

  void signal(String name) {
    try {
      Process kill = new ProcessBuilder("sh", "-c", "kill -" + name + " " + pid()).start();
      if (kill.onExit().join().exitValue() != 0) {
        throw new IllegalStateException("Could not send SIG" + name + " to Redis");
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  void kill() {
    // By handle: Process.destroyForcibly also closes the pipe, which sets the reaper off.
    reaper.toHandle().destroyForcibly();
    reaper.onExit().join();
    server.destroyForcibly().onExit().join();
  }
}
