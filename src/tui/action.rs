//! Everything that a key or the palette can ask for. Keymap files, help and hints all come from this one list.

/// Declares each action with its name in keymap files, its word in the hint line and its line of help.
macro_rules! actions {
    ($($scope:literal: { $($variant:ident $name:literal $hint:literal $help:literal,)* })*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub enum Action { $($($variant,)*)* }

        pub const ACTIONS: &[About] = &[$($(About { action: Action::$variant, name: $name, hint: $hint, help: $help, scope: $scope },)*)*];
    };
}

pub struct About {
    pub action: Action,
    pub name: &'static str,
    pub hint: &'static str,
    pub help: &'static str,
    /// Where it applies.
    pub scope: &'static str,
}

actions! {
    "Everywhere": {
        Open "open" "open" "Go into the selection",
        Back "back" "back" "Go back: leave the filter or the zoom, else retrace a step, else cancel loading",
        HistoryBack "history_back" "earlier" "Return to the previous place",
        HistoryForward "history_forward" "later" "Go forward again",
        NextPane "next_pane" "pane" "Focus the next pane",
        PreviousPane "previous_pane" "pane" "Focus the previous pane",
        Pane1 "pane_1" "pane" "Focus pane 1",
        Pane2 "pane_2" "pane" "Focus pane 2",
        Pane3 "pane_3" "pane" "Focus pane 3",
        Pane4 "pane_4" "pane" "Focus pane 4",
        Pane5 "pane_5" "pane" "Focus pane 5",
        NextView "next_view" "view" "Switch to the next view",
        Details "details" "details" "Read all of the selected finding",
        Zoom "zoom" "zoom" "Give the pane the whole screen, or give it back",
        Mark "mark" "mark" "Mark the selection for the ticket",
        Annotate "annotate" "note" "Write a note on it",
        Jump "jump" "trace/stack" "Jump between a thread's stack and its place on the timeline",
        Export "export" "ticket" "Preview the ticket for the selected finding or group, then copy or save it",
        ExportAll "export_all" "summary" "Preview the ticket that sums up all the groups, or all the evidence",
        Copy "copy" "copy" "Copy the selection's text",
        CopyTicket "copy_ticket" "copy ticket" "Copy that ticket",
        Edit "edit" "edit" "Open the source line in your editor",
        ThenOrNow "then_or_now" "then/now" "Show the source as it was built, or as it is in the working tree",
        PickCommit "pick_commit" "commit" "Pick the commit or tag that sources are read at",
        AddFile "add_file" "add file" "Add a file or a folder to the evidence",
        Palette "palette" "commands" "Find any command by name",
        Help "help" "help" "List the keys",
        Mouse "mouse" "mouse" "Turn mouse capture on or off",
        Redraw "redraw" "redraw" "Draw the screen again",
        Suspend "suspend" "suspend" "Suspend to the shell",
        Quit "quit" "quit" "Close the top layer, or quit",
    }
    "Lists and source": {
        Down "down" "down" "Move down",
        Up "up" "up" "Move up",
        Left "left" "pan" "Scroll source or the timeline left; elsewhere focus the previous pane",
        Right "right" "pan" "Scroll source or the timeline right; elsewhere focus the next pane",
        Top "top" "top" "Go to the first row",
        Bottom "bottom" "bottom" "Go to the last row",
        PageDown "page_down" "page" "Move down a page",
        PageUp "page_up" "page" "Move up a page",
        HalfPageDown "half_page_down" "half page" "Move down half a page",
        HalfPageUp "half_page_up" "half page" "Move up half a page",
        Filter "filter" "filter" "Filter the list, or search the stack, the source or the timeline",
        NextMatch "next_match" "next" "Go to the next match",
        PreviousMatch "previous_match" "previous" "Go to the previous match",
        Wrap "wrap" "wrap" "Wrap long rows",
    }
    "Tables": {
        SortNext "sort_next" "sort" "Sort by the next column",
        SortPrevious "sort_previous" "sort" "Sort by the previous column",
        SortReverse "sort_reverse" "reverse" "Reverse the order",
    }
    "Freeze": {
        ShowIdle "show_idle" "idle" "Show or hide idle threads",
        RawNames "raw_names" "raw" "Show frames obfuscated or retraced",
        Instrument "instrument" "markers" "Plan trace markers for these stacks, and apply them",
        PickProcess "pick_process" "process" "Pick another process or entry of the report, or another process of the trace",
    }
    "Groups": {
        Triage "triage" "triage" "Set the group's status, ticket or fixed-in version, or count it with another",
        Narrow "narrow" "only" "Show only the groups of a version, an owner, a status or a change",
        Baseline "baseline" "baseline" "Pick the version that the newest is compared with",
    }
    "Trace": {
        ZoomIn "zoom_in" "closer" "Zoom the timeline in",
        ZoomOut "zoom_out" "further" "Zoom the timeline out",
        ZoomFit "zoom_fit" "fit" "Show the whole window",
        NextRun "next_run" "run" "Show the next trace",
        Sql "sql" "SQL" "Run SQL on the trace",
    }
    "Heap": {
        Measure "measure" "bytes/count" "Show counts or bytes",
        Step "step" "step" "Show the next step of the series, then the total again",
        Candidates "candidates" "candidates" "Show only the classes that never fall, or all of them",
        Instances "instances" "instances" "List the objects of the selected suspect, class or path",
        Find "find" "find" "Search the last dump by a class's name or a string's text",
        Bitmaps "bitmaps" "bitmaps" "List the last dump's bitmaps",
        SavePicture "save_picture" "save PNG" "Save the selected bitmap as a PNG in the working folder",
    }
    "With a phone attached": {
        DumpHeap "dump_heap" "heap dump" "Take a heap dump, and add it to the series",
        DumpThreads "dump_threads" "threads" "Dump the app's threads, and open them",
        Record "record" "trace" "Record a trace, or end the one that is running",
    }
}

impl Action {
    /// Whether it came after the first release. Its default key gives way to a keymap that uses that key.
    pub fn is_a_newcomer(self) -> bool {
        matches!(
            self,
            Self::Instances
                | Self::Find
                | Self::Bitmaps
                | Self::SavePicture
                | Self::ThenOrNow
                | Self::PickCommit
                | Self::DumpHeap
                | Self::DumpThreads
                | Self::Record
                | Self::Triage
                | Self::Narrow
                | Self::Baseline
                | Self::ExportAll
        )
    }

    pub fn about(self) -> &'static About {
        &ACTIONS[self as usize]
    }
}
