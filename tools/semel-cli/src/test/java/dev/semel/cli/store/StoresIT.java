package dev.semel.cli.store;

import static dev.semel.cli.Run.semel;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.semel.cli.Bank;
import dev.semel.cli.Jar;
import dev.semel.cli.Proxy;
import dev.semel.cli.Run;
import dev.semel.testing.Database;
import dev.semel.testing.Ports;
import dev.semel.testing.PrivateServer;
import dev.semel.testing.Server;
import dev.semel.testing.http.Sender;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.util.Base64;
import java.util.Map;
import java.util.UUID;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The jar's gateway runs on each kind of store URL, so each driver is in the jar, and {@code keys} works beside it. */
class StoresIT {
    @TempDir
    Path directory;

    private void servesAndResolvesOn(String url) throws IOException {
        Map<String, String> store = Map.of("SEMEL_STORE", url);
        try (Bank bank = new Bank();
                Proxy proxy = new Proxy(new Jar(directory), bank.url(), "--store", url)) {
            assertThat(proxy.payment("paid").send().summary()).isEqualTo("201");
            assertThat(proxy.payment("paid").send().summary()).isEqualTo("201 replayed");
            assertThat(proxy.payment("lost").send().summary()).isEqualTo("502 outcome-unknown");

            String id = semel(store, "keys", "list", "--state", "in-doubt", "--json")
                    .json()
                    .get(0)
                    .get("id")
                    .asText();
            semel(store, "keys", "resolve", id, "--happened", "--status", "202").lines();

            assertThat(proxy.payment("lost").send().summary()).isEqualTo("202 replayed");
            assertThat(bank.charges()).isEqualTo(Map.of("paid", 1, "lost", 1));
            assertThat(semel(store, "keys", "list", "--state", "completed", "--json")
                            .lines())
                    .hasSize(2);
            assertThat(semel(store, "keys", "purge").lines()).containsExactly("Deleted 0 expired records.");
            assertThat(semel(store, "id", "new", "--kind", "sequence").lines()).containsExactly("1");
            proxy.stop();
            assertThat(proxy.process().lines()).noneMatch(line -> line.contains("semel-test-password"));
        }
    }

    @Test
    void sqlite() throws IOException {
        servesAndResolvesOn("sqlite:" + directory.resolve("a store.db"));
    }

    @ParameterizedTest
    @EnumSource(names = {"POSTGRESQL", "MYSQL", "MARIADB"})
    void sqlServer(Server server) throws IOException {
        try (Database database = server.freshDatabase()) {
            servesAndResolvesOn(database.storeUrl());
        }
    }

    @Test
    void theLogSaysWhyADatabaseCanNoLongerBeReached() throws IOException {
        try (Database database = Server.POSTGRESQL.freshDatabase();
                Bank bank = new Bank();
                Proxy proxy = new Proxy(new Jar(directory), bank.url(), "--store", database.storeUrl())) {
            Sender payment = proxy.payment("paid");
            database.close();

            await().atMost(Bank.TIMEOUT).until(() -> {
                assertThat(payment.send().summary()).isEqualTo("503 store-unavailable");
                return proxy.process().lines().stream()
                        .anyMatch(line -> line.matches(".*Could not connect.* does not exist"));
            });
        }
    }

    @Test
    void jdbcUrlThroughPgBouncer() throws IOException {
        try (Database database = Server.PGBOUNCER.freshDatabase()) {
            servesAndResolvesOn(database.jdbcUrl());
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"VALKEY", "REDIS_CLUSTER"})
    void redis(Server server) throws IOException {
        servesAndResolvesOn(server.storeUrl() + "?prefix=" + UUID.randomUUID() + ":");
    }

    @Test
    void redisBehindSentinel() throws IOException {
        try (PrivateServer primary = PrivateServer.start(Server.REDIS);
                PrivateServer sentinel =
                        PrivateServer.sentinel("sentinel monitor main 127.0.0.1 " + primary.port() + " 1")) {
            servesAndResolvesOn("redis-sentinel://127.0.0.1:" + sentinel.port() + "#main");
        }
    }

    @Test
    void redisOverTlsWithAPassword() throws IOException, GeneralSecurityException {
        Path certificate = directory.resolve("certificate.pem");
        Path key = directory.resolve("key.pem");
        certify(certificate, key);
        int port = Ports.free();
        String[] arguments = {
            "--port",
            "0",
            "--tls-port",
            "" + port,
            "--tls-auth-clients",
            "no",
            "--requirepass",
            "semel-test-password",
            "--tls-cert-file",
            certificate.toString(),
            "--tls-key-file",
            key.toString()
        };
        try (PrivateServer redis = PrivateServer.startOn(port, Server.REDIS, arguments)) {
            servesAndResolvesOn("rediss://:semel-test-password@127.0.0.1:" + redis.port() + "?ca-file=" + certificate);
        }
    }

    private void certify(Path certificate, Path key) throws IOException, GeneralSecurityException {
        String keytool =
                Path.of(System.getProperty("java.home"), "bin", "keytool").toString();
        String options =
                "-genkeypair -alias a -keyalg EC -dname CN=test -ext san=ip:127.0.0.1 -storepass secret -keystore keys";
        ProcessBuilder command = new ProcessBuilder(options.split(" ", -1)).directory(directory.toFile());
        command.command().add(0, keytool);
        Run.of(command).lines();
        char[] password = "secret".toCharArray();
        KeyStore keys = KeyStore.getInstance(directory.resolve("keys").toFile(), password);
        Files.writeString(
                certificate, pem("CERTIFICATE", keys.getCertificate("a").getEncoded()));
        Files.writeString(key, pem("PRIVATE KEY", keys.getKey("a", password).getEncoded()));
    }

    private static String pem(String label, byte[] bytes) {
        return "-----BEGIN " + label + "-----\n" + Base64.getMimeEncoder().encodeToString(bytes) + "\n-----END " + label
                + "-----\n";
    }

    @Test
    void h2KeepsItsRecordsThroughAShutdown() throws IOException {
        String url = "jdbc:h2:" + directory.resolve("store");
        try (Bank bank = new Bank();
                Proxy proxy = new Proxy(new Jar(directory), bank.url(), "--store", url)) {
            assertThat(proxy.payment("paid").send().summary()).isEqualTo("201");
            proxy.stop();
        }
        assertThat(semel("keys", "list", "--json", "--store", url).lines())
                .singleElement()
                .asString()
                .contains("completed");
    }
}
