package dev.semel.testing;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;

/** A self-signed certificate and its key, as PEM files. */
public record Certificate(Path file, Path key) {
    private static final String PASSWORD = "throwaway";

    /** It names 127.0.0.1, and no host. */
    public static Certificate forLoopbackAddress(Path directory) throws IOException, GeneralSecurityException {
        return naming("ip:127.0.0.1", directory);
    }

    /** It names one host, and no address. */
    public static Certificate forHost(String host, Path directory) throws IOException, GeneralSecurityException {
        return naming("dns:" + host, directory);
    }

    private static Certificate naming(String subject, Path directory) throws IOException, GeneralSecurityException {
        Path keys = directory.resolve("keys.p12");
        List<String> command = new ArrayList<>();
        command.add(Path.of(System.getProperty("java.home"), "bin", "keytool").toString());
        command.addAll(List.of("-genkeypair -alias redis -keyalg EC -dname CN=redis -ext".split(" ")));
        command.add("san=" + subject);
        command.addAll(List.of("-storepass", PASSWORD, "-keystore", keys.toString()));
        try (Child keytool = Child.start("keytool", new ProcessBuilder(command))) {
            if (keytool.awaitExit() != 0) {
                throw new IOException("keytool failed: " + keytool.lines());
            }
        }
        KeyStore store = KeyStore.getInstance(keys.toFile(), PASSWORD.toCharArray());
        return new Certificate(
                pem(
                        directory.resolve("redis.crt"),
                        "CERTIFICATE",
                        store.getCertificate("redis").getEncoded()),
                pem(
                        directory.resolve("redis.key"),
                        "PRIVATE KEY",
                        store.getKey("redis", PASSWORD.toCharArray()).getEncoded()));
    }

    private static Path pem(Path file, String label, byte[] content) throws IOException {
        String base64 = Base64.getMimeEncoder(64, "\n".getBytes(US_ASCII)).encodeToString(content);
        return Files.write(file, List.of("-----BEGIN " + label + "-----", base64, "-----END " + label + "-----"));
    }
}
