package com.example;

import dev.semel.Call;
import dev.semel.Codec;
import dev.semel.Operation;
import dev.semel.Semel;
import dev.semel.gateway.Gateway;
import dev.semel.id.Sequence;
import dev.semel.jdbc.JdbcStore;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;

/** Prints two answers to one key, and what an embedded gateway knows of another. */
public class Main {
    public static void main(String[] arguments) throws Exception {
        Path file = Files.createTempDirectory(Path.of("target"), "store").resolve("semel.db");
        try (JdbcStore store = JdbcStore.sqlite(file);
                Semel semel = Semel.builder(store).build();
                Gateway gateway = Gateway.builder(semel, URI.create("http://127.0.0.1"))
                        .listen("127.0.0.1", 0)
                        .start()) {
            Sequence receipts = Sequence.builder(store, "receipts").startAt(1).build();
            Operation<String> pay = semel.operation("pay", Codec.string()).build();
            String first = pay.run(Call.of("order-17"), attempt -> "receipt " + receipts.next());
            String retry = pay.run(Call.of("order-17"), attempt -> "receipt " + receipts.next());

            // The gateway answers this by itself, so it needs no upstream.
            HttpRequest query = HttpRequest.newBuilder(gateway.url().resolve("/_semel/keys/order-18"))
                    .build();
            int status = HttpClient.newHttpClient()
                    .send(query, HttpResponse.BodyHandlers.discarding())
                    .statusCode();
            System.out.println(first + ", " + retry + ", " + status);
        }
    }
}
