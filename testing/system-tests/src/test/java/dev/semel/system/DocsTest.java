package dev.semel.system;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.FileVisitResult;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.SimpleFileVisitor;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

/** Keeps the docs true to the project. */
class DocsTest {
    private static final Path ROOT = Path.of("../..").toAbsolutePath().normalize();
    private static final Pattern JAVA_BLOCK = Pattern.compile("```java\\R(.*?)```", Pattern.DOTALL);
    private static final Pattern LOCAL_LINK = Pattern.compile("]\\((?!\\w+:)([^)#]+)[^)]*\\)");

    @Test
    void everyJavaExampleIsPartOfATestOrOfAnExampleProgram() throws IOException {
        String compiled = files(".java").stream()
                .filter(file ->
                        file.toString().endsWith("DocExamplesTest.java") || file.startsWith(ROOT.resolve("examples")))
                .map(file -> withoutSpace(read(file)))
                .collect(Collectors.joining("\n"));
        List<String> found = new ArrayList<>();
        List<String> missing = new ArrayList<>();

        for (Path page : files(".md")) {
            JAVA_BLOCK
                    .matcher(read(page))
                    .results()
                    .forEach(block -> (compiled.contains(withoutSpace(block.group(1))) ? found : missing)
                            .add(ROOT.relativize(page) + ":\n" + block.group(1)));
        }

        assertThat(missing).isEmpty();
        assertThat(found).isNotEmpty();
    }

    @Test
    void everyLinkToAFileLeadsToOne() throws IOException {
        for (Path page : files(".md")) {
            LOCAL_LINK
                    .matcher(read(page))
                    .results()
                    .forEach(link -> assertThat(page.resolveSibling(link.group(1)))
                            .as("a link in %s", page)
                            .exists());
        }
    }

    @Test
    void theReadmeListsEveryPage() throws IOException {
        String readme = read(ROOT.resolve("README.md"));

        assertThat(files(".md"))
                .filteredOn(page -> page.startsWith(ROOT.resolve("docs")))
                .isNotEmpty()
                .allSatisfy(page -> assertThat(readme).contains("(docs/" + page.getFileName() + ")"));
    }

    private static String withoutSpace(String code) {
        return code.replaceAll("(?m)^import .*$", "").replaceAll("\\s", "");
    }

    private static List<Path> files(String ending) throws IOException {
        List<Path> files = new ArrayList<>();
        Files.walkFileTree(ROOT, new SimpleFileVisitor<>() {
            @Override
            public FileVisitResult preVisitDirectory(Path directory, BasicFileAttributes attributes) {
                String name = directory.getFileName().toString();
                boolean generated = name.startsWith(".") || name.equals("target") || name.equals("node_modules");
                return generated && !directory.equals(ROOT) ? FileVisitResult.SKIP_SUBTREE : FileVisitResult.CONTINUE;
            }

            @Override
            public FileVisitResult visitFile(Path file, BasicFileAttributes attributes) {
                if (file.toString().endsWith(ending)) {
                    files.add(file);
                }
                return FileVisitResult.CONTINUE;
            }
        });
        return files;
    }

    private static String read(Path file) {
        try {
            return Files.readString(file);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
