"""The calibration study: do the default tests hold their level, and the default regions their coverage?"""
