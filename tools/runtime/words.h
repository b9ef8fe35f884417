/* A run of words from the command line, such as the names of input files. */
#ifndef RUNTIME_WORDS_H
#define RUNTIME_WORDS_H

/* The strings are the command line's, so nothing is to be freed. */
typedef struct {
    char **items;
    int count;
} cli_words;

#endif
