package dev.semel.bench.gateway;

import dev.semel.bench.Workload;
import dev.semel.testing.Child;
import dev.semel.testing.Ports;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Random;

/** nginx on a loopback port. Its workers are processes of their own, with no master, so none outlives this JVM. */
final class Nginx implements AutoCloseable {
    private static final String COMMON = """
            daemon off;
            master_process off;
            error_log stderr notice;
            pid nginx.pid;
            events { worker_connections 1024; }
            http {
                access_log off;
                keepalive_requests 1000000000;
                client_body_temp_path .; proxy_temp_path .; fastcgi_temp_path .; uwsgi_temp_path .; scgi_temp_path .;
                %s
            }
            """;

    private static final String UPSTREAM = """
            log_format key $http_idempotency_key;
            server {
                listen 127.0.0.1:%d backlog=1024;
                access_log %s key buffer=256k if=$http_idempotency_key;
                client_max_body_size 0;
                default_type application/json;
                location / { return 201 '%s'; }
                location /reports { error_page 418 =201 /%s; return 418; }
                location ~ [.]json$ { root .; }
                location /idle { return 204; }
            }
            """;

    private static final String PROXY = """
            upstream service { server 127.0.0.1:%d; keepalive %d; keepalive_requests 1000000000; }
            server {
                listen 127.0.0.1:%d reuseport;
                location / {
                    proxy_pass http://service;
                    proxy_http_version 1.1;
                    proxy_set_header Connection "";
                    proxy_set_header X-Forwarded-For $proxy_add_x_forwarded_for;
                }
            }
            """;

    private static final String KEYS = "keys.log";
    private static final String REPORT = "report.json";

    private final Path directory;
    private final int port = Ports.free();
    private final List<Child> workers = new ArrayList<>();

    private Nginx(Path directory) throws IOException {
        this.directory = Files.createDirectory(directory);
    }

    /** One worker that answers 201 with 200 bytes, or 1 MiB for a report, and writes down every key that reaches it. */
    static Nginx upstream(Path directory) throws IOException {
        Nginx nginx = new Nginx(directory);
        Files.writeString(directory.resolve(REPORT), report());
        return nginx.start(1, UPSTREAM.formatted(nginx.port, KEYS, Workload.RESULT, REPORT));
    }

    /** 1 MiB of JSON. It is random, so that no store saves work by compressing it. */
    private static String report() {
        byte[] bytes = new byte[3 << 18];
        new Random(0).nextBytes(bytes);
        return '"' + Base64.getEncoder().encodeToString(bytes).substring(2) + '"';
    }

    /** A keep-alive proxy, with a worker for each core. */
    static Nginx proxy(Path directory, Nginx upstream) throws IOException {
        Nginx nginx = new Nginx(directory);
        return nginx.start(
                Runtime.getRuntime().availableProcessors(),
                PROXY.formatted(upstream.port, Wrk.Shape.SMALL.connections, nginx.port));
    }

    private Nginx start(int count, String servers) throws IOException {
        Files.writeString(directory.resolve("nginx.conf"), COMMON.formatted(servers));
        // Debian leaves /usr/sbin off most users' path.
        ProcessBuilder command = new ProcessBuilder(
                        "sh", "-c", "PATH=$PATH:/usr/sbin; exec nginx -e stderr -p \"$PWD\" -c nginx.conf")
                .directory(directory.toFile());
        while (workers.size() < count) {
            Child worker = Child.start("nginx", command);
            workers.add(worker);
            // It logs its version once it listens.
            worker.awaitLine("nginx/");
        }
        return this;
    }

    int port() {
        return port;
    }

    /** Stops the upstream, and returns the key of each keyed request that it got. */
    List<String> stopAndListKeys() throws IOException {
        workers.forEach(Child::terminate);
        workers.forEach(Child::awaitExit);
        return Files.readAllLines(directory.resolve(KEYS));
    }

    @Override
    public void close() {
        workers.forEach(Child::close);
    }
}
