/* A mock's options: words such as "gpus=2" or "chatty", which the test writes into its own copy of
 * the built file. That gives each copy its own behaviour with no variable and no new compile. */
char mock_options[1024] __attribute__((visibility("hidden"))) = "@OPTIONS@";

/* What follows "name=", up to a blank; "" for a bare word; otherwise the fallback. */
static inline const char *option_text(const char *name, char value[static 256], const char *fallback) {
    size_t length = strlen(name);
    for (const char *word = mock_options; (word = strchr(word, ' ')); word++)
        if (!strncmp(word + 1, name, length) && (word[length + 1] == '=' || word[length + 1] == ' ')) {
            const char *start = word + length + 1 + (word[length + 1] == '=');
            snprintf(value, 256, "%.*s", (int)strcspn(start, " "), start);
            return value;
        }
    return fallback;
}

#define TEXT(name, fallback) option_text(name, (char[256]){0}, fallback)

/* These are functions so that their buffers don't add up in the caller's frame, on a small stack. */
static inline int HAS(const char *name) { return TEXT(name, NULL) != NULL; }
static inline int IS(const char *name, const char *value) { return !strcmp(TEXT(name, ""), value); }
#define NUMBER(name, fallback) atoi(TEXT(name, #fallback))
