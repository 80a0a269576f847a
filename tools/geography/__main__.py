from pathlib import Path

import click

from gamecore.errors import InputError
from gamecore.files import write_atomically
from gamecore.hexgrid import Grid
from gamecore.loader import load_game
from tools.geography.earth import read_earth
from tools.geography.known import KnownMap
from tools.geography.layout import Layout
from tools.geography.output import geography, map_files
from tools.geography.preview import draw_preview
from tools.geography.recipe import RecipeError, read_recipe
from tools.geography.survey import Survey


@click.command()
@click.argument("recipe_file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path))
@click.option("--preview", type=click.Path(dir_okay=False, path_type=Path), help="Also draw this picture.")
def main(recipe_file: Path, folder: Path, preview: Path | None) -> None:
    """Replace hexes.csv, hexsides.csv and geography.json in FOLDER with those that a recipe gives."""
    try:
        recipe = read_recipe(recipe_file)
        game = load_game(folder) if recipe.keeps_hexes else None
        layout = Layout(game.grid if game else Grid(recipe.grid), recipe.fit)
        earth = read_earth(layout)
        survey = KnownMap(recipe, layout, earth, game) if game else Survey(recipe, layout, earth)
        art = geography(survey)
    except InputError as error:
        raise click.UsageError(str(error)) from error
    except RecipeError as error:
        raise click.UsageError(f"{recipe_file}: {error}") from error
    except ImportError as error:
        raise click.UsageError(f'{error}; run pip install -e ".[geodata]"') from error
    for name, content in map_files(survey, art).items():
        if name == "geography.json" or not game:
            write_atomically(folder / name, content)
    if preview:
        draw_preview(survey, art).save(preview)


if __name__ == "__main__":
    main()
