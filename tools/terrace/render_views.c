/* Opens the source views of terrace render. */
#include "tools/terrace/render_views.h"

#include "tools/runtime/message.h"

#include <string.h>

static bool same_words(cli_words a, cli_words b) {
    if (a.count != b.count)
        return false;
    for (int i = 0; i < a.count; i++)
        if (strcmp(a.items[i], b.items[i]) != 0)
            return false;
    return true;
}

/* A view without depth of its own is the next one of the stream before it. */
static void continue_streams(view_list *views) {
    for (view_files *view = views->files + 1; view < views->files + views->count; view++) {
        if (view->depth.count)
            continue;
        view->depth = view[-1].depth;
        view->choice.track = view[-1].choice.track;
        if (!view->choice.given)
            view->choice.number = view[-1].choice.number + 1;
        view->choice.given = true;
    }
}

/* Whether the one view can be had from the decoding of the other. */
static bool follows(const view_files *view, const view_files *leader) {
    return view->choice.number > leader->choice.number && same_words(view->depth, leader->depth);
}

static int count_followers(const view_list *views, int leader, int *last_view) {
    int count = 0;
    *last_view = views->files[leader].choice.number;
    for (const view_files *view = views->files + leader; view < views->files + views->count; view++)
        if (follows(view, &views->files[leader])) {
            count++;
            *last_view = view->choice.number > *last_view ? view->choice.number : *last_view;
        }
    return count;
}

/* Without --view, every view of a stream is meant, and so each needs its colour. */
static bool add_implied_views(view_list *views, int leader, int named, const render_input *input) {
    view_files files = views->files[leader];
    int count = source_view_count(input->source);
    if (named >= count)
        return true;
    if (named > 1 || files.choice.color_track.given ||
        (files.color.count && !names_each_view(files.color.items[0])))
        return cli_usage("%s: has %d views; give each its colour, with %%v in the name or as "
                         "--next-view --color COLOR, or choose one with --view",
                         source_first(input->source)->path, count);
    if (files.camera || files.poses)
        return cli_usage("%s: its views have their own cameras; leave out --camera and --poses, or "
                         "choose one with --view",
                         source_first(input->source)->path);
    for (int view = 1; view < count; view++) {
        if (!view_list_add(views, files))
            return false;
        view_files *place = &views->files[leader + view];
        memmove(place + 1, place, (size_t)(views->count - 1 - leader - view) * sizeof *place);
        *place = files;
        place->choice = (view_choice){true, .number = view, .track = files.choice.track};
    }
    return true;
}

static bool open_leader(render_options *options, int index, render_input *input) {
    view_files files = options->views.files[index];
    int last_view, named = 1 + count_followers(&options->views, index, &last_view);
    bool takes_all = !files.choice.given;
    files.choice.later = takes_all ? TERRACE_MAX_VIEWS - 1 : last_view - files.choice.number;
    files.choice.given = true;
    if (!render_input_open(input, options, &files, NULL))
        return false;
    if (last_view >= source_view_count(input->source))
        return cli_usage("%s: has no view %d; name each further view's depth after --next-view",
                         source_first(input->source)->path, last_view);
    return !takes_all || add_implied_views(&options->views, index, named, input);
}

bool render_views_open(render_options *options, render_input *inputs) {
    view_list *views = &options->views;
    continue_streams(views);
    for (int i = 0; i < views->count; i++) {
        int leader = 0;
        while (leader < i && !follows(&views->files[i], &views->files[leader]))
            leader++;
        if (!(leader < i ? render_input_open(&inputs[i], options, &views->files[i], &inputs[leader])
                         : open_leader(options, i, &inputs[i])))
            return false;
    }
    return true;
}
