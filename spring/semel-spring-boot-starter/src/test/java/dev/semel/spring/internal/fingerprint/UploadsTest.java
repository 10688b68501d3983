package dev.semel.spring.internal.fingerprint;

import static dev.semel.spring.Browser.summary;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.spring.Idempotent;
import dev.semel.spring.Runs;
import dev.semel.spring.WebShop;
import jakarta.servlet.http.Part;
import java.io.IOException;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.Base64;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestPart;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.multipart.MultipartFile;

public class UploadsTest {
    private final HttpClient http =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
    private final String key = Runs.newKey();

    @RestController
    @RequestMapping("/api/annotated/uploads")
    public static class Uploads {
        @PostMapping("/part/{key}")
        @Idempotent(name = "upload-part", key = "#key")
        String part(@PathVariable String key, @RequestPart Part file) throws IOException {
            return Runs.count(key) + " " + new String(file.getInputStream().readAllBytes(), UTF_8);
        }

        @PostMapping("/files/{key}")
        @Idempotent(name = "upload-files", key = "#key")
        String files(@PathVariable String key, @RequestPart List<MultipartFile> file) throws IOException {
            return Runs.count(key) + " " + new String(file.get(0).getBytes(), UTF_8);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"part", "files"})
    void comparesAnUploadByItsContentAndLeavesItForTheMethodToRead(String parameter) throws Exception {
        assertThat(upload(parameter, "amount=10").body()).isEqualTo("1 amount=10");
        assertThat(upload(parameter, "amount=10").body()).isEqualTo("1 amount=10");

        assertThat(summary(upload(parameter, "amount=99"))).isEqualTo("422 key-reused");
    }

    private HttpResponse<String> upload(String parameter, String content) throws Exception {
        String boundary = Runs.newKey();
        String body =
                "--%s\r\nContent-Disposition: form-data; name=\"file\"; filename=\"a.csv\"\r\n\r\n%s\r\n--%s--\r\n"
                        .formatted(boundary, content, boundary);
        return http.send(
                HttpRequest.newBuilder(WebShop.uri("/api/annotated/uploads/" + parameter + "/" + key))
                        .header(
                                "Authorization",
                                "Basic " + Base64.getEncoder().encodeToString("ann:secret".getBytes(UTF_8)))
                        .header("Content-Type", "multipart/form-data; boundary=" + boundary)
                        .POST(HttpRequest.BodyPublishers.ofString(body))
                        .build(),
                HttpResponse.BodyHandlers.ofString());
    }
}
