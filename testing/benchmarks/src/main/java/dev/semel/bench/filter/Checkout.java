package dev.semel.bench.filter;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.semel.bench.Workload;
import dev.semel.bench.large.Basket;
import dev.semel.bench.peers.BoundKeys;
import dev.semel.servlet.FormToken;
import jakarta.servlet.http.HttpServletRequest;
import java.io.IOException;
import java.net.URI;
import java.util.Map;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.http.HttpStatus;
import org.springframework.http.MediaType;
import org.springframework.http.ResponseEntity;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestHeader;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.multipart.MultipartFile;
import tools.jackson.databind.json.JsonMapper;

/** A controller that knows nothing of keys, and under {@code /peer} the same handlers guarded by hand. */
@EnableAutoConfiguration
@RestController
public class Checkout {
    private static final String JSON = MediaType.APPLICATION_JSON_VALUE;

    public record Receipt(int lines, String text) {}

    private final JdbcTemplate jdbc;
    private final JsonMapper json;
    private final BoundKeys peer;

    Checkout(JdbcTemplate jdbc, JsonMapper json) {
        this.jdbc = jdbc;
        this.json = json;
        this.peer = new BoundKeys(jdbc, json);
    }

    @PostMapping("/pay")
    public Receipt pay(@RequestBody Basket basket) {
        return new Receipt(basket.lines().size(), Workload.RESULT);
    }

    @PostMapping(path = "/peer/pay", produces = JSON)
    public String payWithPeer(@RequestHeader(Browser.KEY) String key, @RequestBody byte[] body) {
        return peer.runToJson(key, body, () -> pay(json.readValue(body, Basket.class)));
    }

    @PostMapping("/place")
    public Receipt place(@RequestBody Basket basket) {
        jdbc.update("INSERT INTO orders (cents) VALUES (?)", 1999);
        return pay(basket);
    }

    @Transactional
    @PostMapping(path = "/peer/place", produces = JSON)
    public String placeWithPeer(@RequestHeader(Browser.KEY) String key, @RequestBody byte[] body) {
        return peer.runToJson(key, body, () -> place(json.readValue(body, Basket.class)));
    }

    @PostMapping("/upload")
    public Receipt upload(@RequestParam MultipartFile file) throws IOException {
        return receiptFor(file.getBytes());
    }

    @PostMapping(path = "/peer/upload", produces = JSON)
    public String uploadWithPeer(@RequestHeader(Browser.KEY) String key, @RequestParam MultipartFile file)
            throws IOException {
        byte[] content = file.getBytes();
        return peer.runToJson(key, content, () -> receiptFor(content));
    }

    @GetMapping("/form")
    public String token(HttpServletRequest request) {
        return FormToken.issue(request, "/form").orElseThrow();
    }

    @GetMapping("/peer/form")
    public String tokenOfPeer() {
        return Workload.randomKey();
    }

    @PostMapping("/form")
    public ResponseEntity<Void> submit(@RequestParam Map<String, String> fields) {
        return seeOther(orderOf(fields));
    }

    @PostMapping("/peer/form")
    public ResponseEntity<Void> submitWithPeer(
            @RequestParam(FormToken.FIELD) String key, @RequestParam Map<String, String> fields) {
        return seeOther(peer.run(key, fields.toString().getBytes(UTF_8), String.class, () -> orderOf(fields)));
    }

    private static Receipt receiptFor(byte[] file) {
        return new Receipt(file.length, Workload.RESULT);
    }

    private static String orderOf(Map<String, String> fields) {
        return "/orders/" + fields.size();
    }

    private static ResponseEntity<Void> seeOther(String path) {
        return ResponseEntity.status(HttpStatus.SEE_OTHER)
                .location(URI.create(path))
                .build();
    }
}
