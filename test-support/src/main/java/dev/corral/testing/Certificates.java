package dev.corral.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.stream.Stream;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.TrustManagerFactory;
import org.jspecify.annotations.Nullable;

/** A generated, self-signed certificate that serves as authority, server and client at once. */
public final class Certificates {
  /** The password of {@link #keyStoreFile}. */
  public static final String PASSWORD = "changeit";

  private static @Nullable Certificates shared;

  private final Path directory;
  private final TrustManagerFactory trust;
  private final KeyManagerFactory keys;

  private Certificates(String names) throws IOException, GeneralSecurityException {
    directory = Files.createTempDirectory("corral-tls");
    for (Path path : List.of(directory, keyStoreFile(), certificateFile(), keyFile())) {
      path.toFile().deleteOnExit();
    }
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "keytool").toString());
    command.addAll(List.of("-genkeypair", "-alias", "redis", "-keyalg", "EC", "-validity", "7"));
    command.addAll(List.of("-dname", "CN=corral-test", "-ext", "san=" + names, "-ext", "bc:c"));
    command.addAll(List.of("-keystore", keyStoreFile().toString(), "-storepass", PASSWORD));
    Process keytool = new ProcessBuilder(command).redirectErrorStream(true).start();
    String output = new String(keytool.getInputStream().readAllBytes(), UTF_8);
    if (keytool.onExit().join().exitValue() != 0) {
      throw new IOException("keytool failed: " + output);
    }

    KeyStore store = KeyStore.getInstance(keyStoreFile().toFile(), PASSWORD.toCharArray());
    writePem(certificateFile(), "CERTIFICATE", store.getCertificate("redis").getEncoded());
    writePem(keyFile(), "PRIVATE KEY", store.getKey("redis", PASSWORD.toCharArray()).getEncoded());
    trust = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
    trust.init(store);
    keys = KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
    keys.init(store, PASSWORD.toCharArray());
  }

  /** One certificate for localhost and 127.0.0.1, made once per JVM. */
  public static synchronized Certificates shared() {
    if (shared == null) {
      shared = generate("dns:localhost,ip:" + Ports.HOST);
    }
    return shared;
  }

  /** A new certificate, for names as keytool takes them: {@code "dns:a.test,ip:127.0.0.1"}. */
  public static Certificates generate(String names) {
    try {
      return new Certificates(names);
    } catch (IOException | GeneralSecurityException e) {
      throw new IllegalStateException("Could not generate a certificate", e);
    }
  }

  private static void writePem(Path file, String label, byte[] der) throws IOException {
    String body = Base64.getMimeEncoder(64, new byte[] {'\n'}).encodeToString(der);
    Files.writeString(
        file, "-----BEGIN " + label + "-----\n" + body + "\n-----END " + label + "-----\n");
  }

  /**
   * Arguments that make a server, Cluster or Sentinel group speak only TLS. Add {@code
   * "--tls-auth-clients", "yes"} to require {@link #keys}.
   */
  public String[] serverArgs(String... extraArgs) {
    String certificate = certificateFile().toString();
    return Stream.of(
            List.of("--tls-cert-file", certificate, "--tls-ca-cert-file", certificate),
            List.of("--tls-key-file", keyFile().toString(), "--tls-auth-clients", "optional"),
            List.of(extraArgs))
        .flatMap(List::stream)
        .toArray(String[]::new);
  }

  /** Trusts this certificate alone. */
  public TrustManagerFactory trust() {
    return trust;
  }

  /** Presents this certificate as a client's. */
  public KeyManagerFactory keys() {
    return keys;
  }

  /** The certificate, in PEM. */
  public Path certificateFile() {
    return directory.resolve("certificate.pem");
  }

  /** The private key, in PEM. */
  public Path keyFile() {
    return directory.resolve("key.pem");
  }

  /** Both, in PKCS #12. */
  public Path keyStoreFile() {
    return directory.resolve("store.p12");
  }
}
