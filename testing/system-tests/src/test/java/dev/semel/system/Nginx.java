package dev.semel.system;

import static org.awaitility.Awaitility.await;

import dev.semel.testing.Child;
import dev.semel.testing.Ports;
import dev.semel.testing.Programs;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;

/** A real nginx on loopback, as a reverse proxy with the headers that it is usually given. */
record Nginx(Child process, int port) implements AutoCloseable {
    private static final String CONFIGURATION = """
            daemon off;
            master_process off;
            pid nginx.pid;
            events {}
            http {
                access_log off;
                client_body_temp_path body;
                proxy_temp_path proxy;
                fastcgi_temp_path fastcgi;
                uwsgi_temp_path uwsgi;
                scgi_temp_path scgi;
                server {
                    listen 127.0.0.1:%d;
                    location / {
                        proxy_pass http://127.0.0.1:%d;
                        proxy_set_header Host $host;
                        proxy_set_header X-Real-IP $remote_addr;
                        proxy_set_header X-Real-Port $remote_port;
                        proxy_set_header X-Forwarded-For $proxy_add_x_forwarded_for;
                        proxy_set_header X-Forwarded-Proto $scheme;
                        proxy_set_header X-Forwarded-Host $host:$server_port;
                        proxy_set_header X-Original-URI $request_uri;
                        proxy_set_header X-Request-Id $request_id;
                        proxy_set_header X-Request-Start "t=$msec";
                    }
                }
            }
            """;

    /** Starts one that keeps its files in the directory, and waits until it listens. */
    static Nginx before(int upstreamPort, Path directory) throws IOException {
        String program = Programs.find("nginx").getPath();
        int port = Ports.free();
        Path file = Files.writeString(directory.resolve("nginx.conf"), CONFIGURATION.formatted(port, upstreamPort));
        Child process = Child.start(
                "nginx", new ProcessBuilder(program, "-e", "stderr", "-p", directory + "/", "-c", file.toString()));
        await().atMost(Duration.ofMinutes(1)).until(() -> !process.isAlive() || listens(port));
        if (!process.isAlive()) {
            throw new IOException("nginx did not start: " + process.lines());
        }
        return new Nginx(process, port);
    }

    private static boolean listens(int port) {
        try (Socket probe = new Socket(InetAddress.getLoopbackAddress(), port)) {
            return probe.isConnected();
        } catch (IOException notYet) {
            return false;
        }
    }

    @Override
    public void close() {
        process.close();
    }
}
