<?xml version="1.0" encoding="utf-8"?>
<testsuites name="pinprobe" tests="102" failures="12" errors="0" skipped="23" time="3100.1">
